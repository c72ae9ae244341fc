"""Is a strategy's gain real? Each one against its baselines, in families of tests."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tempner.analysis.bootstrap import RESAMPLES, Ratio, resample
from tempner.analysis.results import Results
from tempner.analysis.significance import ALPHA, Estimate, Verdict, difference, holm, verdict_of
from tempner.plan.outputs import families_of, strategies_of
from tempner.study.experiments import PAPER_STRATEGIES


@dataclass(frozen=True)
class Comparison:
    strategy: str
    baseline: str
    embedding: str
    delta: float
    ci_low: float
    ci_high: float
    p_holm: float
    """NaN with one seed: no test can then tell a strategy from a lucky run."""
    verdict: Verdict
    family: str
    p: float
    detectable: float
    detectable_floor: float
    """What the test set's size allows, however many seeds are trained."""
    seeds: int


def compare_family(
    counts: Mapping[str, Ratio],
    pairs: Sequence[tuple[str, str]],
    embedding: str,
    family: str,
    resamples: int = RESAMPLES,
) -> list[Comparison]:
    """Test each (strategy, baseline) pair, with Holm's correction over all of them."""
    scores = dict(zip(counts, resample(list(counts.values()), resamples), strict=True))
    estimates = [difference(scores[strategy], scores[baseline]) for strategy, baseline in pairs]
    p_values = [estimate.p if estimate.seeds else math.nan for estimate in estimates]
    strictest = ALPHA / len(pairs)
    return [
        Comparison(
            *pair,
            embedding,
            estimate.value,
            *estimate.interval,
            p_holm=p_holm,
            verdict=verdict_of(estimate.value, p_holm),
            family=family,
            p=p,
            detectable=estimate.detectable(strictest) if estimate.seeds else math.nan,
            detectable_floor=Estimate(0, estimate.documents).detectable(strictest),
            seeds=len(scores[pair[0]].per_seed),
        )
        for pair, estimate, p, p_holm in zip(
            pairs, estimates, p_values, holm(p_values), strict=True
        )
    ]


def compare_pairs(
    results: Results, pairs: Sequence[tuple[str, str]], embedding: str, family: str
) -> list[Comparison]:
    names = dict.fromkeys(name for pair in pairs for name in pair)
    counts = {name: results.f1_counts(name, embedding) for name in names}
    return compare_family(counts, pairs, embedding, family) if pairs else []


def best_on_validation(results: Results, embedding: str) -> str:
    """The paper's strategy that further ones have to beat."""
    return max(
        (name for name in strategies_of(results.plan, embedding) if name in PAPER_STRATEGIES),
        key=lambda name: results.per_seed(name, embedding, "validation_f1").mean(),
        default="base",
    )


def compare_strategies(results: Results) -> list[Comparison]:
    return [
        comparison
        for embedding in results.plan.embeddings
        for family, pairs in families_of(
            results.plan, embedding, best_on_validation(results, embedding)
        ).items()
        for comparison in compare_pairs(results, pairs, embedding, family)
    ]
