from dataclasses import replace

import pytest

from tempner.splits.leaks import without_shared_text
from tests.tiny import document

FIRST, SECOND = (
    "the mayor of Zorvia did n't open the new bridge today",
    "crowds waited for hours in the rain",
)
RESERVED = [
    document("$RESERVED$ $MENTION$ : we all love #Telmartek so very much $URL$"),
    *(replace(document(sentence), parent="article") for sentence in (FIRST, SECOND)),
]


@pytest.mark.parametrize(
    "text",
    [
        "RT @ana : We all love # Telmartek so very much !",
        "we all love #Telmartek so very much www.example.org",
        f"{FIRST} . {SECOND}".replace(" n't", "n't"),
        f"Breaking news from our own reporter on the spot , who says that {FIRST}",
    ],
)
def test_test_text_is_kept_from_self_labelling_however_it_was_cut(text):
    other = document("the mayor of Orn was in the rain today")
    assert without_shared_text([document(text), other], RESERVED) == [other]
