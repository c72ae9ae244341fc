"""Which model to deploy. Only validation scores decide."""

from tempner.analysis.comparisons import Comparison, compare_pairs, compare_strategies
from tempner.analysis.results import Results
from tempner.core.errors import TempnerError
from tempner.plan.outputs import deployable_runs
from tempner.plan.plan import Plan, Run


def choose_model(plan: Plan) -> Run:
    """The best seed of the strategy and embedding with the best mean validation F1.

    Going by the mean first keeps one lucky seed from choosing the strategy. Ties go to the run
    that the plan lists first, which puts plain pooling before anything more elaborate.
    """
    results = Results(plan)
    candidates = deployable_runs(plan)
    if not candidates:
        raise TempnerError(
            "none of its runs uses the study's validation set",
            where=f"study {plan.name}",
            remedy="Add `base` or `strategies` to its experiments.",
        )
    seeds: dict[tuple[str, str], list[Run]] = {}
    for run in candidates:
        seeds.setdefault((run.strategy, run.embedding), []).append(run)

    def validation_f1(run: Run) -> float:
        return float(results.metrics(run)["validation_f1"])

    best = max(seeds.values(), key=lambda runs: sum(map(validation_f1, runs)) / len(runs))
    return max(best, key=validation_f1)


def against_pooling(results: Results, chosen: Run) -> Comparison | None:
    """The chosen strategy against base. None if it is base, or the study trains no base."""
    pair = chosen.strategy, "base"
    if chosen.strategy == "base" or not results.runs("base", chosen.embedding):
        return None
    for tested in compare_strategies(results):
        if (tested.strategy, tested.baseline, tested.embedding) == (*pair, chosen.embedding):
            return tested
    return compare_pairs(results, [pair], chosen.embedding, "chosen")[0]
