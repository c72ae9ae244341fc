"""The gate's and the segments' verdicts, on populations whose true scores are known."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import gate as simulation
from tempner import audit, read_corpus
from tempner.audit.segments import gap_to_rest
from tempner.predictions.counts import f1_score
from tempner.statistics.gains import measure_gain
from tests.audit.test_gate import rows_of
from tests.streams import finding, note_of, saved


@pytest.fixture(scope="module")
def equal():
    return simulation.generated(entities=2, accuracy=0.8, size=3000)


def test_the_noise_is_the_jackknifes(equal):
    new, old, *_ = equal.counts(np.flatnonzero(equal.new.any(axis=(1, 2)))[:12])

    def gain_without(document):
        scores = [f1_score(*np.delete(side, document, axis=0).sum(axis=0)) for side in (new, old)]
        return scores[0] - scores[1]

    gains = np.array([gain_without(document) for document in range(12)])
    error = np.sqrt(11 / 12 * ((gains - gains.mean()) ** 2).sum())
    assert measure_gain(new, old).noise == pytest.approx((error, 11))


def test_taggers_that_always_agree_get_the_rule_of_three():
    right = np.ones((300, 3))
    assert measure_gain(right, right).interval() == pytest.approx((-1, 1), abs=0.002)


@pytest.mark.parametrize("documents", [20, 300])
def test_a_tagger_that_is_worse_by_the_margin_seldom_passes(equal, documents):
    for way, worse in simulation.worse_by_the_margin(equal).items():
        assert simulation.percent_passed(worse, documents, trials=200) <= 5, way


def test_an_equal_tagger_is_seldom_kept_out_by_many_types_and_segments(equal):
    assert simulation.percent_kept(equal, 200, trials=60) <= 5


def test_the_labels_needed_settle_it_for_equal_taggers(equal):
    assert 70 <= simulation.percent_settled(equal, 300, trials=100) <= 95


def test_equal_segments_seldom_differ(equal):
    rng, false = np.random.default_rng(0), 0
    for _ in range(60):
        sizes = rng.integers(2, 40, size=10)
        parts = [equal.counts(rng.integers(len(equal.new), size=size)).new for size in sizes]
        gaps = [gap_to_rest(p, parts[:n] + parts[n + 1 :], 0.05 / 10) for n, p in enumerate(parts)]
        false += any(gap["verdict"] != "not shown" for gap in gaps)
    assert false <= 3


def test_retweets_neither_narrow_an_audits_intervals_nor_decide_its_gap():
    # Of 60 tweets, every tenth comes 30 times. Both taggers find 80% of all entities.
    rows = [
        row | {"id": f"{row['id']}-{copy}", "date": "2020"}
        for number, row in enumerate(rows_of(60))
        for copy in range(1 if number % 10 else 30)
    ]
    labels, audits, false_gaps, covered = read_corpus([saved(rows)]), 60, 0, 0
    for seed in range(audits):
        first, second = (finding(rows, lambda row: 0.8, f"{seed}{side}") for side in "ab")
        found = audit(first, labels, against=second)
        false_gaps += found.gap["verdict"].iloc[-1] != "inconclusive"
        [period] = found.periods.itertuples()
        covered += period.recall_low <= 80 <= period.recall_high
    print(f"Of {audits} audits, {false_gaps} had a false gap, and {covered} covered the recall.")
    assert period.documents == len(rows)
    assert note_of(found, "copies").endswith(" 174.")
    assert false_gaps <= 3
    assert covered >= 54


def test_a_gap_on_two_documents_stays_within_what_f1_can_differ_by():
    rows = [row | {"date": "2020"} for row in rows_of(2)]
    gap = audit(finding(rows), saved(rows), against=finding(rows, lambda row: row is rows[0])).gap
    assert list(gap["ci_low"]) == [-100, -100]
    assert list(gap["ci_high"]) == [100, 100]


@pytest.mark.slow
def test_an_audit_of_twenty_equal_segments_seldom_has_a_verdict():
    rows = rows_of(400)
    corpus = read_corpus([saved(rows)])
    levels = trends = 0
    for seed in range(40):
        segments = (20 * np.random.default_rng(seed).random(len(rows)) ** 2).astype(int)
        pairs = zip(corpus.documents, segments, strict=True)
        labels = replace(corpus, documents=[replace(d, source=str(n)) for d, n in pairs])
        found = audit(finding(rows, lambda row: 0.8, seed), labels, segment="source").segments
        levels += (found["verdict"] != "not shown").any()
        trends += (found["trend"] != "not shown").any()
    print(f"Of 40 audits, {levels} had a false gap and {trends} a false trend.")
    assert max(levels, trends) <= 4
