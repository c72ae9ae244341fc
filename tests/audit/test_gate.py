"""The gate, as a user reaches it, and on what would fool it."""

import json
import math
import random
import shutil
import sys
from pathlib import Path

import pytest

from tempner import ReadOptions, TempnerError, audit, gate, read_corpus
from tempner.taggers.naming import load_tagger
from tempner.taggers.protocol import BaseTagger, Description
from tempner.taggers.training_text import checksums_in
from tests.streams import MODEL, finding, note_of, saved, tempner, tweets


def rows_of(count, seed=0):
    """Texts of made-up words, each with a person and a place, and now and then a firm."""
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices("bdfgklmnprstaeiou", k=6))

    rows = []
    for n in range(count):
        words = [word() for _ in range(12)]
        places = {0: "PER", 4: "LOC"} | ({9: "ORG"} if n % 25 == 0 else {})
        rows.append(
            {
                "id": f"{seed}-{n}",
                "date": f"{2014 + n % 7}-06-01",
                "desk": "sport" if n % 20 == 1 else "news",
                "text": " ".join(words),
                "label": [[7 * at, 7 * at + 6, kind] for at, kind in places.items()],
            }
        )
    return rows


ROWS = rows_of(500)


def usual(share=0.8, seed=0, rows=ROWS):
    return finding(rows, lambda row: share, seed)


def predictions_file(tagger, name):
    rows = [{"text": row["text"], "entities": tagger([row["text"]])[0]} for row in ROWS]
    return f"file:{saved(rows, name)}"


@pytest.mark.parametrize(
    ("share", "verdict", "status"), [(0.95, "replace", 0), (0.6, "keep", 3), (0.8, "unsure", 4)]
)
def test_the_verdict_is_the_exit_status(share, verdict, status):
    new = predictions_file(usual(share, seed=1), "new.jsonl")
    old = predictions_file(usual(), "old.jsonl")
    result = tempner("gate", new, old, saved(ROWS), "--segment", "desk", "--json", "-o", "out")
    found = json.loads(result.stdout)
    assert (found["verdict"], result.exit_code) == (verdict, status)
    assert (found["labels_needed"] is not None) == (verdict == "unsure")
    assert [row["segment"] for row in found["segments"]] == ["news", "sport"]
    assert {"report.html", "types.csv", "segments.csv"} <= {p.name for p in Path("out").iterdir()}


def test_the_gain_is_the_audits():
    new, old = usual(0.9, seed=1), usual()
    found, audited = gate(new, old, saved(ROWS)), audit(new, "rows.jsonl", against=old)
    gap = audited.gap.iloc[-1]
    assert found.gain["delta"] == pytest.approx(gap.delta)
    assert (found.gain["ci_low"], found.gain["ci_high"]) == (gap.ci_low, gap.ci_high)
    assert list(found.periods["delta"]) == pytest.approx(list(audited.gap["delta"][:-1]))
    assert list(found.types["ci_low"]) == list(audited.gap_by_type["ci_low"])


def test_few_labels_pass_nothing_and_those_needed_do():
    found = gate(usual(), usual(), saved(ROWS[:200]))
    assert found.verdict == "unsure"
    assert note_of(found, "same_predictions")
    assert found.labels_needed < 1000
    rows = rows_of(200 + found.labels_needed)
    assert gate(usual(rows=rows), usual(rows=rows), saved(rows)).verdict == "replace"


def test_a_model_that_has_not_changed_passes_on_any_labels():
    for name in ("new", "old"):
        shutil.copytree(MODEL, name)
    labels = saved(tweets(3))
    found = gate("new", "old", labels)
    assert (found.verdict, found.gain["ci_low"]) == ("replace", 0)
    assert note_of(found, "same_tagger")
    assert gate("new", "old", labels, margin=0).labels_needed is None


def test_equal_files_of_predictions_are_no_proof_of_one_model():
    new, old = (predictions_file(usual(), name) for name in ("new.jsonl", "old.jsonl"))
    assert gate(new, old, saved(ROWS[:20])).verdict == "unsure"
    assert gate(old, old, "rows.jsonl").verdict == "replace"


def test_one_document_has_no_interval():
    found = gate(usual(1), usual(0), saved(ROWS[:1]))
    assert (found.verdict, found.labels_needed) == ("unsure", 300)
    assert math.isnan(found.gain["ci_low"])


def test_without_a_margin_no_number_of_labels_tells_equal_taggers_apart():
    found = gate(usual(), usual(), saved(ROWS[:50]), margin=0)
    assert (found.verdict, found.labels_needed) == ("unsure", None)


def test_copies_are_scored_but_are_no_evidence():
    copies = [
        row | {"id": f"{row['id']}-{n}", "text": f"{row['text']} remark{n}"}
        for row in ROWS[:20]
        for n in range(25)
    ]
    found = gate(usual(1, rows=copies), usual(1, rows=copies), saved(copies))
    assert (found.verdict, found.gain["documents"]) == ("unsure", 500)
    assert note_of(found, "copies").endswith(" 480.")


def test_a_lost_type_is_kept_out_by_a_tagger_that_is_better_in_all():
    def without_firms(texts):
        return [[span for span in spans if span[2] != "ORG"] for spans in usual(1)(texts)]

    found = gate(without_firms, usual(), saved(ROWS))
    assert (found.gain["verdict"], found.verdict) == ("better", "keep")
    assert found.reasons == [{"of": "type", "name": "ORG"}]
    assert list(found.types["over_margin"]) == [False, True, False]
    assert set(found.broken["type"]) == {"ORG"}
    assert "ORG" in note_of(found, "type_lost")
    assert gate(without_firms, usual(), "rows.jsonl", type_margin=100).verdict == "replace"


def test_so_is_a_lost_segment():
    new = finding(ROWS, lambda row: 0.1 if row["desk"] == "sport" else 1)
    found = gate(new, usual(), saved(ROWS), options=ReadOptions(source_field="desk"))
    assert found.gain["verdict"] == "better"
    assert found.reasons == [{"of": "segment", "name": "sport"}]


def test_names_fixed_and_broken():
    rows = [
        {"text": f"Anna met Ben in May {n}", "label": [[0, 4, "P"], [9, 12, "P"]]} for n in "ab"
    ]

    def always(*spans):
        return lambda texts: [spans for _ in texts]

    found = gate(always((0, 4, "P"), (16, 19, "P")), always((9, 12, "P")), saved(rows))
    assert found.fixed.to_numpy().tolist() == [
        ["Anna", "P", "missed", 2, 0, "[Anna] met Ben in May a"]
    ]
    assert found.broken[["name", "mistake"]].to_numpy().tolist() == [
        ["Ben", "missed"],
        ["May", "spurious"],
    ]
    assert (found.mistakes_fixed, found.mistakes_broken, len(found.periods)) == (2, 4, 0)


def memorising(learnt):
    """Right on what it learnt from, and worse than usual elsewhere."""
    return finding(ROWS, lambda row: 1 if row in learnt else 0.6, seed=1)


def test_training_text_is_left_out_with_its_near_copies():
    new = memorising(ROWS[:400])
    flattered = gate(new, usual(), saved(ROWS))
    assert flattered.verdict == "replace"
    assert note_of(flattered, "training_text_unknown")

    def altered(rows, change):
        return [{"text": change(row["text"]), "label": row["label"][:2]} for row in rows]

    paths = [
        saved(altered(ROWS[:200], lambda text: f"{text.upper()} https://t.co/x"), "old.jsonl"),
        saved(altered(ROWS[200:400], lambda text: f"{text[:-7]} so true"), "new.jsonl"),
    ]
    found = gate(new, usual(), "rows.jsonl", trained_on=paths, segment="desk")
    assert (found.verdict, found.left_out_as_training, found.gain["documents"]) == (
        "keep",
        400,
        100,
    )
    with pytest.raises(TempnerError, match="is training text"):
        gate(new, usual(), "rows.jsonl", trained_on="rows.jsonl")


def test_the_same_phrase_about_others_is_no_copy():
    def row(name):
        text = f"{name} said on Monday that the talks with the union would go on next week"
        return {"text": text, "label": [[0, len(name), "PER"]]}

    rows = [row("Anna"), row("Ben"), row("Cleo")]
    tagger = usual(1, rows=rows)
    found = gate(tagger, tagger, saved(rows), trained_on=saved(rows[:1], "train.jsonl"))
    assert found.left_out_as_training == 1
    assert "copies" not in [note.kind for note in found.notes]


@pytest.mark.parametrize("as_tweets", [True, False])
def test_what_a_tagger_knows_it_learnt_from_is_left_out_however_it_was_cut(as_tweets):
    rows = [row | {"text": f"{row['text']} @someone"} for row in ROWS[:20]]
    training = read_corpus([saved(rows[:15], "train.jsonl")], ReadOptions(twitter=as_tweets))
    tagger = usual(rows=rows)

    class Knowing(BaseTagger):
        description = Description("knowing", trained_on=checksums_in(training.documents))

        def pipe(self, items, *, candidates=False):
            return load_tagger(tagger).pipe(items)

    found = gate(tagger, Knowing(), saved(rows), options=ReadOptions(twitter=not as_tweets))
    assert (found.left_out_as_training, found.gain["documents"]) == (15, 5)


def test_an_article_is_training_text_if_most_of_its_sentences_are():
    sentences = [row | {"parent": f"article{n // 5}"} for n, row in enumerate(ROWS[:15])]
    training = saved([*ROWS[:3], ROWS[5]], "train.jsonl")
    found = gate(usual(), usual(), saved(sentences), trained_on=training)
    left = sum(len(row["label"]) for row in ROWS[6:15])
    assert (found.gain["documents"], found.gain["entities"]) == (2, left)


@pytest.mark.parametrize(
    "program",
    [
        "import sys; sys.exit(1)",
        "import sys\nfor line in sys.stdin: print('{\"entities\": []}', flush=True)",
        'import sys\nfor line in sys.stdin: print(\'{"entities": [[0, 6, "PER"]]}\', flush=True)\n'
        "sys.exit(1)",
    ],
)
def test_taggers_that_fail_alike_never_pass(program):
    Path("tagger.py").write_text(program)
    command = f"cmd:{sys.executable} tagger.py"
    with pytest.raises(TempnerError):
        gate(command, command, saved(ROWS[:20]), types=["PER"])


def test_a_new_tagger_that_finds_nothing_is_kept_out():
    assert gate(usual(0), usual(), saved(ROWS[:20])).verdict == "keep"


@pytest.mark.parametrize("margin", [-1, float("nan"), float("inf")])
def test_a_margin_that_is_no_amount_of_f1_is_refused(margin):
    with pytest.raises(TempnerError, match="--type-margin must be"):
        gate(usual(), usual(), "unread.jsonl", type_margin=margin)


def test_an_audit_by_segment_finds_the_weak_one_and_its_fall():
    rows = [row | {"desk": "ab"[n % 2]} for n, row in enumerate(ROWS)]
    tagger = finding(rows, lambda r: 0.9 - 0.13 * (int(r["date"][:4]) - 2014) * (r["desk"] == "b"))
    found = audit(tagger, saved(rows), segment="desk")
    assert list(found.segments["verdict"]) == ["higher", "lower"]
    assert list(found.segments["trend"]) == ["not shown", "falling"]
    assert found.segment_periods.groupby("segment")["documents"].sum().tolist() == [250, 250]
    alone = audit(tagger, saved(rows[1::2], "b.jsonl"))
    assert found.segments["f1_per_year"][1] == pytest.approx(alone.trend["f1_per_year"])
    assert found.segments["trend_low"][1] < alone.trend["ci_low"]


def test_a_corpus_that_was_read_without_the_field_is_refused():
    with pytest.raises(TempnerError, match="source_field='desk'"):
        audit(usual(), read_corpus([saved(ROWS[:9])]), segment="desk")


def test_an_audit_leaves_out_training_text_and_knows_its_names():
    again = {"date": "2014-06-01", "text": f"{ROWS[0]['text'][:6]} left", "label": [[0, 6, "PER"]]}
    rows = [*ROWS[:70], again]
    labels, training = saved(rows), saved(ROWS[:14], "train.jsonl")
    found = audit(usual(rows=rows), labels, trained_on=training)
    assert (found.left_out_as_training, found.periods["documents"].sum()) == (14, 57)
    assert list(found.names["seen"]) == [1, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(("by", "is_noted"), [(None, False), ("year", True)])
def test_missing_dates_are_noted_only_where_periods_are_asked_for(by, is_noted):
    labels = saved([{"text": row["text"], "label": row["label"]} for row in ROWS])
    found = gate(usual(0.95, seed=1), usual(), labels, by=by)
    assert found.verdict == "replace"
    assert ("undated" in {note.kind for note in found.notes}) == is_noted
