from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tempner.core.document import Document
from tempner.text.conventions import Tokeniser, learn_conventions
from tempner.text.joining import join_naturally
from tempner.text.tokenising import tokenise

PLAIN = "we saw the old town today , and then - at last - we left ."
SPLIT = [
    "Ana 's dog did n't bark at # cats",
    "Mr. Li 's pro-war vote , U.S. style , is n't # news",
    "l' eau de l' hiver by O'Hara and O'Neil , $MENTION$",
]
WHOLE = ["Ana's dog didn't bark at #cats", "Mr . Li's pro - war vote isn't #news @ bob"]


def documents(lines):
    rows = [tuple(line.split()) for line in [*lines, PLAIN, PLAIN] * 20]
    return [Document(str(n), None, row, ("O",) * len(row)) for n, row in enumerate(rows)]


def tokeniser(lines, twitter=True):
    conventions = learn_conventions(documents(lines))
    return Tokeniser(conventions, twitter=twitter, placeholders=lines is SPLIT)


@pytest.mark.parametrize("twitter", [True, False])
@pytest.mark.parametrize(
    ("lines", "text", "expected"),
    [
        (SPLIT, "Bo's and JO’S", "Bo 's and JO ’S"),
        (SPLIT, "can't #win", "ca n't # win"),
        (SPLIT, "anti-tax, says Mr. O'Toole.", "anti-tax , says Mr. O'Toole ."),
        (SPLIT, "l'usine (U.K.)", "l' usine ( U.K. )"),
        (WHOLE, "Bo's team can't #win.", "Bo's team can't #win ."),
        (WHOLE, "anti-tax Mr. @eve", "anti - tax Mr . @ eve"),
    ],
)
def test_new_words_are_cut_as_the_corpus_cut_their_like(lines, text, expected, twitter):
    assert [token.text for token in tokeniser(lines, twitter)(text)] == expected.split()


def test_what_the_corpus_never_shows_is_cut_as_before():
    text = "3:45 :-) $5 #tag 🇩🇪🎉 a@b.org"
    assert tokeniser([])(text) == tokenise(text)


def test_placeholders_and_escapes_keep_their_places():
    found = tokeniser(SPLIT)("@eve's &lt;Bo&#39;s")
    assert found == [
        ("$MENTION$", 0, 4),
        ("'s", 4, 6),
        ("<", 7, 11),
        ("Bo", 11, 13),
        ("'s", 13, 19),
    ]


def test_a_script_without_spaces_is_cut_into_the_corpus_s_words():
    found = tokeniser(["我们 喜欢 北京 。"], twitter=False)("北京喜欢我们。")
    assert [token.text for token in found] == ["北京", "喜欢", "我们", "。"]


def test_text_that_tempner_cut_has_nothing_to_teach():
    text = "Ana's dog, #cats"
    words, starts, ends = zip(*tokenise(text), strict=True)
    raw = Document("1", None, words, ("O",) * len(words), text=text, starts=starts, ends=ends)
    assert learn_conventions([raw]) is None
    assert learn_conventions([replace(raw, text=None)]) is not None


TOKENISERS = [tokeniser(lines, twitter) for lines in (SPLIT, WHOLE) for twitter in (True, False)]


@settings(derandomize=True, deadline=None)
@given(st.text("an't’s#@.-_1 \n🎉\u200d\u0301北") | st.text(st.characters(exclude_characters="&")))
def test_no_character_is_lost_or_repeated(text):
    for cut in TOKENISERS:
        assert "".join(text[t.start : t.end] for t in cut(text)) == "".join(text.split())


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (
            "Ana 's dog ( \" Rex \" ) did n't pay $ 5 , sadly ...",
            "Ana's dog (\"Rex\") didn't pay $5, sadly...",
        ),
        (
            "$RESERVED$ $MENTION$ : # go - it ’ s $URL$ .",
            "RT @user: #go - it’s https://example.com .",
        ),
        ("„ Bern “ , l' eau", "„Bern“, l'eau"),
        ("北京 很 大 。", "北京很大。"),
    ],
)
def test_tokens_are_joined_as_people_write(tokens, text):
    joined = join_naturally(tokens.split())
    assert joined.text == text
    assert [t.text for t in joined.tokens] == tokens.split()
    assert all(text[t.start : t.end] == t.text for t in joined.tokens if t.text[-1] != "$")
