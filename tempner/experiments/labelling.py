"""Is `tempner select` worth it? Labels bought for later text, at random or by selection."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from tempner.experiments.experiment import Experiment, Output, PlannedRuns, Section
from tempner.experiments.schedules import Schedule, train_parts
from tempner.experiments.wording import run_labels, scored_on
from tempner.report.plotting import draw_lines, panels_by
from tempner.report.table import P_VALUES, Table, frame_of
from tempner.splits.splitter import whole_part
from tempner.study.phases import Pool, Train
from tempner.study.runs import Run
from tempner.study.strategies.labelling import METHODS, labelling

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from tempner.experiments.results import Results
    from tempner.study.schema import Study

_RIVALS = (
    ("random", 1),
    ("random", 2),
    ("least_confidence", 1),
    ("random_sentences", 1),
    ("random_sentences", 2),
)
"""What selected labels are compared with: a method, and how many times their budget it has."""


def _methods(study: Study) -> list[str]:
    methods = list(METHODS)
    if study.labelling.least_confidence:
        methods.append("least_confidence")
    if study.labelling.random_sentences:
        methods.append("random_sentences")
    return methods


def _schedules(study: Study) -> list[Schedule]:
    periods = study.train_periods
    wanted = study.labelling.known_periods or math.ceil(len(periods) / 4)
    count = min(wanted, max(len(periods) - 1, 1))
    known, pool = train_parts(study)[:count], tuple(map(whole_part, periods[count:]))
    start = Schedule(
        "labelling_start", "No labels bought", "labelling", (Train(Pool(known)),), budget=0
    )
    bought = [
        Schedule(
            name=f"labelling_{method}_{tokens}",
            label=f"{tokens:,} tokens by {method.replace('_', ' ')}",
            role="labelling",
            phases=labelling(known, pool, method, tokens),
            strategy=method,
            budget=tokens,
        )
        for tokens in sorted(set(study.labelling.budgets))
        for method in _methods(study)
    ]
    return [start, *bought]


def _runs(planned: PlannedRuns) -> list[Run]:
    return planned.of("labelling")


def labelling_curves(results: Results) -> Table:
    """Return the test F1 at each budget, for each way of spending it."""
    budgets = sorted({run.budget for run in results.runs if run.budget is not None})
    rows = []
    for embedding in results.embeddings():
        for method in results.strategies(embedding, "labelling"):
            for budget in budgets:
                # All curves start from one model, which no method made.
                runs = results.seeds(embedding, budget=budget, strategy=method if budget else None)
                point = {"embedding": embedding, "method": method, "budget_tokens": budget}
                rows.append(point | results.f1_columns(runs))
    caption = (
        f"F1 {scored_on(results)}, after buying labels for later text by each method. “select” "
        "chooses as “tempner select” does. Bars show one standard deviation over seeds."
    )
    return Table("What to label", caption, frame_of(rows))


def _draw(frame: pd.DataFrame) -> Figure:
    figure, panels = panels_by(frame, "embedding")
    for axes, rows in panels:
        named = rows.assign(budget=rows["budget_tokens"].map("{:,}".format))
        draw_lines(axes, named, series="method", x="budget", y="f1")
        axes.set(xlabel="Tokens labelled", ylabel="Test F1")
    return figure


def _has_long_documents(results: Results) -> bool:
    """Return whether the text that labels are bought for has documents of several sentences."""
    sentences = results.splits.part(whole_part(results.train_periods[-1]))
    return len({sentence.group for sentence in sentences}) < len(sentences)


def labelling_comparisons(results: Results) -> Table:
    """Return the gain of selected labels over as many others, and twice as many random ones."""
    from tempner.experiments.comparisons import compare_pairs

    def names_by_budget(method: str) -> dict[int, str]:
        return {
            run.budget: run.name for run in results.runs if run.strategy == method and run.budget
        }

    selected, pairs = names_by_budget("select"), []
    for method, times in _RIVALS:
        rivals = names_by_budget(method)
        for budget, name in selected.items():
            if times * budget in rivals:
                pairs.append((name, rivals[times * budget]))
    rows = []
    for embedding in results.embeddings():
        rows += compare_pairs(results, pairs, embedding, "labelling")
    caption = (
        "Selected labels against as many by another method, and against twice as many random "
        "ones, with 95% intervals for the test set and the seeds. A verdict needs Holm's p below "
        "0.05."
    )
    if _has_long_documents(results):
        caption += (
            " “random” buys whole documents, while “select” buys sentences, and may gain just by "
            "reaching more documents. Only the comparison with random sentences shows what "
            "choosing adds."
        )
        if not names_by_budget("random_sentences"):
            caption += " To add it, set labelling.random_sentences to true."
    labels = run_labels(results)
    return Table("Selected labels", caption, frame_of(rows), formats=P_VALUES, labels=labels)


EXPERIMENT = Experiment(
    "labelling",
    _schedules,
    outputs=(
        Output("labelling", labelling_curves, Section.LABELLING, runs=_runs, figure=_draw),
        Output("labelling_comparisons", labelling_comparisons, Section.LABELLING, runs=_runs),
    ),
)
