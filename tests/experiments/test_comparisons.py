"""Comparisons, claims and the choice of a model, on studies with planted answers."""

import math

import pytest

from tempner.core.errors import TempnerError
from tempner.core.manifests import write_manifest
from tempner.experiments.comparisons import compare_strategies
from tempner.experiments.paper.claims import check_claims
from tempner.experiments.results import Results
from tempner.experiments.shipping.choosing import best_run, choose
from tempner.experiments.shipping.sentences import against_pooling
from tempner.plan.plan import build_plan
from tempner.statistics.significance import holm
from tests.experiments.studies import (
    CONTEXTUAL,
    STATIC,
    document,
    finding,
    finished_plan,
    finished_study,
    yearly_corpus,
)

PERIODS = {"train_periods": [2016, 2017, 2018], "test_period": 2019}
CORPUS = yearly_corpus([2016, 2017, 2018, 2019], size=150)
SHARES = {
    "finetune": 1.0,
    "sequential": 0.1,
    "weighting": 0.1,
    "period_2016": 0.1,
    "period_2018": 0.9,
}
PLANTED = finding(lambda run, _: SHARES.get(run.name, 0.5))


def mean_f1(results, name):
    return results.per_seed(results.seeds("static", name=name)).mean()


def test_families_have_their_own_baselines_and_their_own_correction():
    experiments = ["strategies", "controls", "half_life", "self_labelling"]

    def validation_f1(run):
        return 60 if run.name == "weighting" else 50

    results = finished_study(
        CORPUS, PLANTED, validation_f1, experiments=experiments, seeds=5, **PERIODS
    )
    found = compare_strategies(results)
    assert [(c.family, c.strategy, c.baseline, c.verdict) for c in found] == [
        ("paper", "sequential", "base", "worse"),
        ("paper", "finetune", "base", "better"),
        ("paper", "weighting", "base", "worse"),
        ("paper", "year_prediction", "base", "inconclusive"),
        ("controls", "finetune_random", "base", "inconclusive"),
        ("controls", "weighting_random", "base", "inconclusive"),
        ("controls", "finetune", "finetune_random", "better"),
        ("controls", "weighting", "weighting_random", "worse"),
        ("further", "half_life", "base", "inconclusive"),
        # The best on validation, though among the worst on test.
        ("further", "half_life", "weighting", "better"),
        ("further", "self_labelling", "base", "inconclusive"),
        ("further", "self_labelling", "weighting", "better"),
        ("further", "self_labelling", "temporal_2", "inconclusive"),
    ]
    assert [c.p_holm for c in found[:4]] == holm([c.p for c in found[:4]])
    for c in found:
        means = [mean_f1(results, name) for name in (c.strategy, c.baseline)]
        assert c.delta == pytest.approx(means[0] - means[1])
        assert c.detectable > c.detectable_floor > 0


def test_one_seed_gives_no_verdict_on_models():
    results = finished_study(CORPUS, PLANTED, seeds=1, **PERIODS)
    found = compare_strategies(results)
    assert all(c.verdict == "inconclusive" and math.isnan(c.p_holm) for c in found)
    assert {c.verdict for c in check_claims(results) if "_gains" in c.claim} == {"inconclusive"}


def test_claims_follow_what_was_planted():
    # F1 rises evenly from period to period, as it must for three periods to show a trend.
    even = finding(lambda run, _: (SHARES | {"period_2017": 0.394}).get(run.name, 0.5))
    results = finished_study(CORPUS, even, embeddings=[STATIC, CONTEXTUAL], seeds=5, **PERIODS)
    claims = {(c.claim, c.embedding): c for c in check_claims(results)}
    assert {name: c.verdict for (name, e), c in claims.items() if e == "static"} == {
        "closer_is_better": "holds",
        "temporal_starts_lower": "holds",
        "temporal_converges": "holds",
        "unseen_recall_grows": "inconclusive",
        "finetune_gains": "holds",
        "weighting_gains": "does not hold",
        "sequential_loses": "holds",
        "finetune_is_best": "holds",
    }
    assert claims["weighting_is_best", "contextual"].verdict == "does not hold"
    assert claims["finetune_gains", "static"].paper_estimate == pytest.approx(1.13)
    assert claims["weighting_gains", "contextual"].paper_estimate == pytest.approx(0.82)
    oldest, latest = (mean_f1(results, f"period_{y}") for y in (2016, 2018))
    assert claims["closer_is_better", "static"].estimate == pytest.approx((latest - oldest) / 2)
    # Each year is 30 people closer to the test year, which has 150 people and 7 places.
    assert claims["overlap_grows", ""].estimate == pytest.approx(100 * 30 / 157)
    assert claims["overlap_grows", ""].verdict == "holds"


def test_the_model_is_the_best_seed_of_the_best_mean_on_validation():
    scores = {"weighting": (70, 72), "sequential": (60, 80), "matrix_2018": (99, 99)}

    def validation_f1(run):
        return scores.get(run.name, (50, 50))[run.seed - 1]

    experiments = ["strategies", "matrix"]
    results = finished_study(CORPUS, PLANTED, validation_f1, experiments=experiments, **PERIODS)
    chosen = best_run(results, choose(results))
    assert (chosen.name, chosen.seed) == ("weighting", 2)
    assert against_pooling(results, chosen).delta < -30


def test_a_tie_goes_to_plain_pooling():
    results = finished_study(CORPUS, PLANTED, **PERIODS)
    chosen = best_run(results, choose(results))
    assert (chosen.name, against_pooling(results, chosen)) == ("base", None)


def test_a_control_or_an_ablation_is_never_the_model():
    def validation_f1(run):
        return {"finetune_random": 99, "self_labelling": 98, "weighting": 60}.get(run.name, 50)

    experiments = ["controls", "self_labelling"]
    results = finished_study(CORPUS, PLANTED, validation_f1, experiments=experiments, **PERIODS)
    assert best_run(results, choose(results)).name == "weighting"


def test_missing_seeds_cut_files_and_changed_inputs_are_refused():
    plan = finished_plan(CORPUS, PLANTED, experiments=["base"], **PERIODS)
    predictions = plan.runs[1].predictions["test"]
    whole = predictions.read_text()

    def refusal():
        with pytest.raises(TempnerError) as fault:
            Results.of(plan.run_set(plan.runs)).f1_counts(plan.runs)
        return str(fault.value)

    predictions.write_text(whole.replace('"text_checksum":', '"text_checksum":1', 1))
    assert "made for another text than document 2019-" in refusal()
    predictions.write_text(whole[: whole.index("\n", 200) + 1])
    assert "cut off" in refusal()
    predictions.unlink()
    assert "seed 2 of base with static is not finished" in refusal()
    write_manifest(next(iter(plan.assets)), "something else", {})
    with pytest.raises(TempnerError, match="trained on other content"):
        build_plan(plan.name, plan.study)


def test_copies_in_the_test_set_are_no_evidence_of_a_gain():
    viral = [document(f"viral-{n}", "2019", "Zed/PER went viral again") for n in range(100)]

    def tagger(run, text):
        is_missed = text.id.startswith("viral") and run.name != "finetune"
        return [] if is_missed else text.spans

    results = finished_study([*CORPUS, *viral], tagger, experiments=["strategies"], **PERIODS)
    [gain] = [found for found in compare_strategies(results) if found.strategy == "finetune"]
    assert gain.delta > 10
    assert gain.ci_low < 0
    assert gain.verdict == "inconclusive"
