"""Tables of models' scores: the paper's Tables 3 to 5, their like, and the list of runs."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from tempner.analysis.mentions import unseen_recall
from tempner.analysis.results import Results
from tempner.plan.plan import Run
from tempner.report import wording
from tempner.report.table import Table
from tempner.study.experiments import (
    CONTROL_OF,
    FURTHER_STRATEGIES,
    PAPER_STRATEGIES,
    period_run,
    temporal_run,
)

_SCORES = ("precision", "recall", "validation_f1")
_COSTS = ("epochs", "best_epoch", "train_documents", "train_tokens", "seconds")


def runs_table(results: Results, runs: Sequence[Run] | None = None) -> Table:
    plan = results.plan
    frame = pd.DataFrame(
        {
            "strategy": run.strategy,
            "embedding": run.embedding,
            "seed": run.seed,
            "f1": results.metrics(run)["f1"],
            "folder": run.folder.relative_to(plan.root).as_posix(),
            **{name: results.metrics(run)[name] for name in (*_SCORES, *_COSTS)},
            "scored_on": plan.jobs[run.folder].schedule.test,
        }
        for run in runs or plan.runs
    )
    formats = dict.fromkeys(("f1", *_SCORES), ".4f") | {"seconds": ".1f"}
    return Table("Runs", "Every run, with its scores and its cost.", frame, formats=formats)


def table3(results: Results) -> Table:
    periods = results.study.train_periods

    def type_f1(strategy: str, embedding: str, name: str) -> float:
        scores = [results.metrics(r)["types"].get(name) for r in results.runs(strategy, embedding)]
        tested = all(score and score["gold"] for score in scores)
        return float(np.mean([score["f1"] for score in scores])) if tested else np.nan

    columns = {
        f"{embedding} {name}": [type_f1(period_run(p), embedding, name) for p in periods]
        for embedding in results.plan.embeddings_with("periods")
        for name in results.splits.types
    }
    frame = pd.DataFrame({"train_period": [period.name for period in periods], **columns})
    caption = f"F1 by entity type {_scored(results)}, for models trained on one period each."
    return Table("Table 3", caption, frame, bold_best=True)


def table4(results: Results) -> Table:
    periods = results.study.train_periods

    def recall(embedding: str) -> list[float]:
        ratios = [unseen_recall(results, period, embedding) for period in periods]
        return [r.per_seed.mean() if r.denominator.any() else np.nan for r in ratios]

    columns = {name: recall(name) for name in results.plan.embeddings_with("periods")}
    frame = pd.DataFrame({"train_period": [period.name for period in periods], **columns})
    caption = (
        f"Recall {_scored(results)}, of the mentions that a model's one training period does "
        "not have. Case matters."
    )
    return Table("Table 4", caption, frame, bold_best=True)


def table5(results: Results) -> Table:
    return _strategy_table(results, "Table 5", "each way of using dates", PAPER_STRATEGIES)


def controls_table(results: Results) -> Table:
    names = ["base", *(name for pair in CONTROL_OF.items() for name in pair)]
    what = "fine-tuning and weighting, beside the same on a random sample from all periods"
    return _strategy_table(results, "Controls", what, names, results.plan.runs_of("controls"))


def further_table(results: Results) -> Table:
    without_latest = temporal_run(len(results.study.train_periods) - 1)
    names = ["base", *FURTHER_STRATEGIES, without_latest]
    runs = results.plan.runs_of(*FURTHER_STRATEGIES)
    what = "strategies beyond the paper's"
    if any(run.strategy == without_latest for run in runs):
        what += "; the last row leaves out the period whose labels self-labelling lacks"
    return _strategy_table(results, "Further strategies", what, names, runs)


def _strategy_table(
    results: Results,
    title: str,
    what: str,
    strategies: Collection[str],
    among: Sequence[Run] | None = None,
) -> Table:
    frame = results.mean_f1(strategies, among).reset_index(allow_duplicates=True)
    return Table(title, f"F1 {_scored(results)}, for {what}.", frame, bold_best=True)


def _scored(results: Results) -> str:
    return f"on {wording.test_set(results.study)}, {wording.over_seeds(results.study)}"
