import json
from pathlib import Path

import numpy as np
import pytest
from seqeval.metrics import f1_score, precision_score, recall_score

from tempner import TempnerError, audit, read_corpus
from tempner.audit.page import audit_page
from tempner.core.document import Document
from tempner.predictions.example import Example
from tempner.predictions.shape import Prediction, ScoredSpan
from tempner.statistics.curves import scores_with_intervals
from tests.streams import MODEL, capitals, finding, note_of, saved, tempner, tweets

ROWS = tweets(150)


def age(row):
    return int(row["date"][:4]) - 2014


def test_scores_equal_seqevals_on_spans_that_were_aligned_by_hand():
    found = audit(capitals, saved(ROWS), by="year")
    documents = [d for d in read_corpus(["rows.jsonl"]).documents if d.date < "2015"]
    gold, predicted = [], []
    for document, spans in zip(documents, capitals([d.text for d in documents]), strict=True):
        tags = ["O"] * len(document.tokens)
        for start, end, kind in spans:
            places = zip(document.starts, document.ends, strict=True)
            touched = [n for n, (a, b) in enumerate(places) if a < end and start < b]
            if all(tags[n] == "O" for n in touched):
                for n in touched:
                    tags[n] = f"{'B' if n == touched[0] else 'I'}-{kind}"
        gold.append([tag if tag.endswith("PER") else "O" for tag in document.tags])
        predicted.append(tags)
    first = found.periods.iloc[0]
    assert [first.precision, first.recall, first.f1] == pytest.approx(
        [100 * score(gold, predicted) for score in (precision_score, recall_score, f1_score)]
    )
    assert first.ci_low < first.f1 < first.ci_high
    assert "Only the corpus has LOC, ORG, left out of the scores." in found.notes
    assert any("widened" in note and "capitals" in note for note in found.notes)


def test_a_fall_is_found_and_dated_and_cancels_in_the_gap_if_the_other_falls_alike():
    falling, alike = (finding(ROWS, lambda r: 0.95 - 0.1 * age(r), seed) for seed in (1, 2))
    found = audit(falling, saved(ROWS), against=alike, tolerate=2)
    assert (found.trend["verdict"], found.gap_trend["verdict"]) == ("falling", "not shown")
    assert found.tolerance["years_at_worst"] == 2 / -found.trend["ci_low"]
    assert "2020-01" < found.tolerance["look_again_by"] < "2020-06"
    assert found.errors[["wrong_type", "spurious"]].sum().sum() == 0
    assert all(f"[{row.name}]" in row.context for row in found.missed.itertuples())

    found = audit(falling, "rows.jsonl", against=finding(ROWS))
    assert (found.gap_trend["verdict"], found.gap["verdict"].iloc[-1]) == ("falling", "worse")


def test_under_a_year_a_fall_gets_no_verdict_and_the_page_says_why():
    months = [row | {"date": f"2019-0{1 + age(row)}-15"} for row in ROWS]
    found = audit(finding(ROWS, lambda row: 0.95 - 0.1 * age(row)), saved(months))
    assert found.trend["f1_per_year"] < 0
    assert (found.trend["verdict"], found.trend["periods"]) == ("not shown", 6)
    assert "6 months cannot tell a trend from the season" in audit_page(found).sentences[1]


@pytest.mark.parametrize(("documents", "share"), [(100, 0.99), (8, 0.8), (20, 0.05)])
def test_intervals_hold_scores_that_rest_on_few_mistakes_or_few_hits(documents, share):
    rng, covered = np.random.default_rng(0), []
    gold = [Document(str(n), None, ("Ann", "sang"), ("B-PER", "O")) for n in range(documents)]
    right, wrong = (Prediction((ScoredSpan(0, end, "PER"),)) for end in (3, 8))
    pairs = [(Example.align(d, right), Example.align(d, wrong)) for d in gold]
    for _ in range(200):
        scores = scores_with_intervals(
            [hit if rng.random() < share else miss for hit, miss in pairs]
        )
        names = ("ci", "precision", "recall")
        covered.append([scores[f"{n}_low"] <= 100 * share <= scores[f"{n}_high"] for n in names])
    assert np.mean(covered, axis=0).min() >= 0.93


def test_types_that_do_not_match_are_refused_with_a_map_to_try():
    renamed = [r | {"label": [[a, b, "person"] for a, b, _ in r["label"]]} for r in ROWS]
    with pytest.raises(TempnerError, match="Try --map PER=person"):
        audit(capitals, saved(renamed))
    assert audit(capitals, "rows.jsonl", map={"PER": "person"}).periods["f1"].min() > 50


def test_the_command_writes_its_report_and_tags_only_new_documents():
    first = tempner("audit", MODEL, saved(ROWS[:450]), "--by", "year", "-o", "out")
    assert "cannot tell decay from harder text" in first.stdout
    assert Path("out/periods.csv").read_text().startswith("period,documents,entities,precision")
    assert "F1 over time" in Path("out/report.html").read_text()

    second = tempner("audit", MODEL, saved(ROWS), "--by", "year", "--json")
    tagged = len({r["text"] for r in ROWS} - {r["text"] for r in ROWS[:450]})
    assert f"{tagged} texts tagged" in second.stderr
    answer = json.loads(second.stdout)
    assert [period["documents"] for period in answer["periods"]] == [150] * 6
    assert answer["trend"].keys() >= {"f1_per_year", "ci_low", "ci_high", "verdict"}

    Path("made.jsonl").write_text(
        tempner("tag", MODEL, saved(ROWS, "t.jsonl", labels=False)).stdout
    )
    assert audit("file:made.jsonl", "rows.jsonl", by="year").periods[
        "f1"
    ].tolist() == pytest.approx([period["f1"] for period in answer["periods"]])


def test_one_document_gives_a_gap_without_an_interval():
    rows = [next(row for row in ROWS if row["label"])]
    found = audit(finding(rows), saved(rows), against=finding(rows, lambda row: 0))
    assert "+100.00 F1, on too little text for an interval." in " ".join(
        audit_page(found).sentences
    )


@pytest.mark.parametrize(
    ("date", "count"), [("1970-01-01", 2), ("1900-01-01", 60), ("2099-01-01", 3)]
)
def test_stray_dates_neither_hide_a_fall_nor_make_the_headline(date, count):
    falling = finding(ROWS, lambda row: 0.95 - 0.1 * age(row))
    stray = [row | {"id": f"stray{row['id']}", "date": date} for row in ROWS[:count]]
    clean = audit(falling, saved(ROWS), tolerate=2)
    found = audit(falling, saved(ROWS + stray), tolerate=2)
    assert clean.trend["verdict"] == "falling"
    assert (found.trend, found.tolerance, found.latest) == (clean.trend, clean.tolerance, "2019")
    assert date[:4] in note_of(found, "stray_periods")


def test_each_types_scores_are_those_of_an_audit_of_that_type_alone():
    found = audit(finding(ROWS, lambda row: 0.7), saved(ROWS[:300]), by="year").types
    alone = audit(finding(ROWS, lambda row: 0.7), "rows.jsonl", by="year", types=["ORG"]).periods
    assert (
        found[found["type"] == "ORG"].drop(columns="type").values.tolist() == alone.values.tolist()
    )
