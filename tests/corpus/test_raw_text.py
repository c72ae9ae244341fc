"""Documents keep their raw text, and `convert`'s rows give it back."""

import random
from dataclasses import replace

import pytest

from tempner.core.document import write_documents
from tests.corpus.files import column, jsonl, noted, read

PIECES = [
    "Velo",
    "won.",
    "@ana's",
    "Q&amp;Z",
    "🎉",
    "http://a.org/b",
    "RT",
    "\r\n",
    " ",
    "Der",
    "é,",
]


def covered(document):
    return [document.text[a:b] for a, b in zip(document.starts, document.ends, strict=True)]


def test_offsets_point_at_what_each_token_stands_for(tmp_path):
    (document,) = read(tmp_path / "a", jsonl({"text": " @ana  Q&amp;Z", "label": []})).documents
    assert document.tokens == ("$MENTION$", "Q&Z")
    assert covered(document) == ["@ana", "Q&amp;Z"]


@pytest.mark.parametrize("twitter", [True, False])
def test_sentences_add_up_to_their_text_and_read_back(tmp_path, twitter):
    rng = random.Random(1)
    texts = [" A " + " ".join(rng.choices(PIECES, k=size)) + "\n" for size in (3, 40, 400, 900)]
    rows = [{"id": n, "text": text, "label": [[1, 2, "X"]]} for n, text in enumerate(texts)]
    documents = read(tmp_path / "a", jsonl(*rows), twitter=twitter).documents
    assert len(documents) > 8
    assert ["".join(d.text for d in documents if d.group == str(n)) for n in range(4)] == texts
    for document in documents:
        for token, raw in zip(document.tokens, covered(document), strict=True):
            assert token == raw.replace("&amp;", "&") or token.startswith("$")
    write_documents(tmp_path / "b", documents)
    again = read(tmp_path / "b").documents
    assert [replace(d, origin=None) for d in again] == [replace(d, origin=None) for d in documents]


def test_ready_tokens_are_placed_in_their_text_if_it_is_theirs(tmp_path):
    row = {"tokens": ["Q&Z", "'s", "@a"], "tags": ["B-ORG", "O", "O"]}
    rows = row | {"text": "Q&amp;Z's  @a", "offsets": [[0, 1]]}, row | {"text": "Other words"}
    corpus = read(tmp_path / "a", jsonl(*rows), normalise_tokens=True)
    assert covered(corpus.documents[0]) == ["Q&amp;Z", "'s", "@a"]
    assert column(corpus, "text")[1] is None
    assert noted(corpus, "differs from its tokens") == 1
