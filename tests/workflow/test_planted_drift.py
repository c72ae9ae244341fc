"""Really trained models find the drift that was planted, and none where there is none."""

import json
import random
from pathlib import Path

import pytest

from tempner.analysis.decay import decay_by_embedding
from tempner.analysis.drift import drift_by_embedding
from tempner.corpus.datasets.demo import DemoSettings, generate_annotations
from tests import tiny


def trained(drift, shuffled, experiment):
    rows = list(generate_annotations(DemoSettings(drift=drift, documents_per_year=250)))
    dates = [row["date"] for row in rows]
    if shuffled:
        random.Random(0).shuffle(dates)
    lines = (json.dumps(row | {"date": date}) for row, date in zip(rows, dates, strict=True))
    Path("posts.jsonl").write_text("\n".join(lines))
    plan = tiny.prepared(
        corpus={"paths": "posts.jsonl"},
        train_periods=list(range(2014, 2019)),
        experiments=[experiment],
        backtest={"strategies": []},
        # So that p does not depend on whether this CPU has bfloat16.
        training=tiny.SETTINGS["training"] | {"max_epochs": 5, "mixed_precision": False},
    )
    return tiny.train_all(plan)


@pytest.mark.parametrize(("shuffled", "verdict"), [(False, "decays"), (True, "not shown")])
def test_a_backtest_finds_decay_unless_the_dates_are_shuffled(shuffled, verdict):
    found = decay_by_embedding(trained(0.3, shuffled, "backtest"))["characters"]
    assert found.verdict == verdict, found.loss


@pytest.mark.parametrize(
    ("drift", "shuffled", "verdict"),
    [(0.3, False, "drift"), (0, False, "not detected"), (0.3, True, "not detected")],
)
def test_the_verdict_follows_the_planted_drift(drift, shuffled, verdict):
    found = drift_by_embedding(trained(drift, shuffled, "matrix"))["characters"]
    assert found.verdict == verdict
    assert (found.f1_lost_per_year > 1.5) == (verdict == "drift")
