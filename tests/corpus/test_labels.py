"""Tag schemes, offsets and their alignment with tokens."""

import random

import pytest

from tempner.core.errors import TempnerError
from tempner.core.tags import Span, tags_of
from tests.corpus.files import column, entities, jsonl, noted, read

WORDS = ["Ana", "Velo", "won", "été", "東京", "🎉", "𝒜", "P&amp;Q", "#Orn", "42"]


def random_spans(rng, length, *, touching=True):
    spans, at = [], 0
    while (start := at + rng.randrange(0 if touching else 1, 3)) < length:
        at = min(start + rng.randint(1, 3), length)
        spans.append(Span(start, at, rng.choice(["PER", "LOC", "WORK-OF-ART"])))
    return spans


def encode(spans, length, scheme):
    tags, previous = ["O"] * length, None
    for start, end, name in spans:
        prefixes = ["I-"] * (end - start)
        if scheme in ("BIOES", "BILOU"):
            last, single = ("E-", "S-") if scheme == "BIOES" else ("L-", "U-")
            prefixes = [single] if end - start == 1 else ["B-", *prefixes[2:], last]
        elif scheme == "IOB2" or (scheme == "IOB1" and previous == (start, name)):
            prefixes[0] = "B-"
        tags[start:end] = [name if scheme == "bare" else prefix + name for prefix in prefixes]
        previous = (end, name)
    return tags


@pytest.mark.parametrize("scheme", ["IO", "bare", "IOB1", "IOB2", "BIOES", "BILOU"])
def test_every_scheme_gives_back_its_entities(tmp_path, scheme):
    rng = random.Random(scheme)
    documents = [random_spans(rng, 9, touching=scheme not in ("IO", "bare")) for _ in range(200)]
    rows = [{"tokens": ["w"] * 9, "tags": encode(spans, 9, scheme)} for spans in documents]
    corpus = read(tmp_path / "a.jsonl", jsonl(*rows))
    assert column(corpus, "tags") == [tags_of(spans, 9) for spans in documents]


@pytest.mark.parametrize("encoding", ["utf-32-le", "utf-16-le"])
def test_offsets_in_either_unit_find_their_words(tmp_path, encoding):
    rng = random.Random(encoding)

    def units(words):
        return len(" ".join(words).encode(encoding)) // len("a".encode(encoding))

    rows, expected = [], []
    for _ in range(200):
        words, spans = rng.choices(WORDS, k=8), random_spans(rng, 8)
        label = [[units([*words[:a], ""]), units(words[:b]), name] for a, b, name in spans]
        rows.append({"text": " ".join(words), "label": rng.sample(label, len(label))})
        expected.append(tags_of(spans, 8))
    corpus = read(tmp_path / "a.jsonl", jsonl(*rows))
    assert column(corpus, "tags") == expected
    assert noted(corpus, "widened") == 0


def test_offsets_that_fit_both_units_need_the_option(tmp_path):
    content = jsonl({"text": "🎉🎉🎉 ab cd ef", "label": [[7, 9, "LOC"]]})
    with pytest.raises(TempnerError, match=r"'cd' in code points but 'ab'.*--offsets"):
        read(tmp_path / "a.jsonl", content)
    assert entities(read(tmp_path / "a.jsonl", offsets="utf-16")) == [["ab/LOC"]]


@pytest.mark.parametrize(
    ("text", "label", "expected", "note"),
    [
        ("#OrnVsVelo", [[6, 10, "ORG"], [1, 4, "LOC"]], ["#OrnVsVelo/LOC"], "earlier span took"),
        ("Velo's win", [[0, 4, "LOC"]], ["Velo's/LOC"], "widened"),
        ("Velo City FC", [[0, 4, "LOC"], [0, 12, "ORG"]], ["Velo City FC/ORG"], "overlaps"),
        ("@ana Quib and", [[0, 9, "PER"]], ["Quib/PER"], "username"),
        ("@ana's day", [[0, 6, "PER"]], [], "username"),
        ("a  b", [[1, 3, "PER"]], [], "covers no token"),
    ],
)
def test_each_repair_of_a_span_is_counted(tmp_path, text, label, expected, note):
    corpus = read(tmp_path / "a.jsonl", jsonl({"text": text, "label": label}))
    assert entities(corpus) == [expected]
    assert noted(corpus, note) == 1


def test_blank_and_spaced_tokens_do_not_shift_tags(tmp_path):
    row = {
        "tokens": [" ", "Ana", "New Velo", "\u200b", "\n", "Orn"],
        "tags": ["B-PER", "I-PER", "B-LOC", "O", "O", "B-LOC"],
    }
    corpus = read(tmp_path / "a.jsonl", jsonl(row))
    assert column(corpus, "tokens") == [("Ana", "New", "Velo", "\u200b", "Orn")]
    assert column(corpus, "tags") == [("B-PER", "B-LOC", "I-LOC", "O", "B-LOC")]
    assert (noted(corpus, "blank token"), noted(corpus, "white space inside")) == (2, 1)


def test_types_are_respelt_renamed_and_dropped(tmp_path):
    tags = ["B-LOC", "b-loc.", "B-LOC", "B-work of art", "B-MISC", "B-person"]
    content = jsonl({"tokens": list("abcdef"), "tags": tags})
    corpus = read(tmp_path / "a.jsonl", content, rename={"person": "PER"}, drop=["MISC"])
    assert entities(corpus) == [["a/LOC", "b/LOC", "c/LOC", "d/work_of_art", "f/PER"]]
    assert (noted(corpus, "read as"), noted(corpus, "'MISC' dropped")) == (3, 1)
    with pytest.raises(TempnerError, match="Did you mean 'MISC'"):
        read(tmp_path / "a.jsonl", drop=["MISK"])


def test_a_dropped_type_does_not_shadow_a_span_inside_it(tmp_path):
    row = {"text": "Velo Open", "label": [[0, 9, "EVENT"], [0, 4, "LOC"]]}
    assert entities(read(tmp_path / "a.jsonl", jsonl(row), drop=["EVENT"])) == [["Velo/LOC"]]


def test_tokenised_files_get_placeholders_only_on_request(tmp_path):
    content = jsonl({"tokens": ["RT", "@ana", "http://t.co/a"], "tags": ["O", "B-PER", "O"]})
    assert entities(read(tmp_path / "a.jsonl", content)) == [["@ana/PER"]]
    corpus = read(tmp_path / "a.jsonl", normalise_tokens=True)
    assert column(corpus, "tokens") == [("$RESERVED$", "$MENTION$", "$URL$")]
    assert entities(corpus) == [[]]
