"""Is closer training data better? One model for each period: Figure 1, and Tables 3 and 4."""

from __future__ import annotations

import math
from statistics import fmean
from typing import TYPE_CHECKING

from tempner.core.periods import Period
from tempner.experiments.experiment import (
    Experiment,
    Output,
    PlannedRuns,
    Section,
    has_several_periods,
)
from tempner.experiments.schedules import Schedule
from tempner.experiments.wording import curve_caption, over_seeds, scored_on, the_test_set
from tempner.report.plotting import draw_lines, new_panels
from tempner.report.table import Table, frame_of
from tempner.splits.splitter import TEST, train_part
from tempner.study.phases import Pool, Train
from tempner.study.runs import Run

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from tempner.experiments.results import Results
    from tempner.statistics.bootstrap import Ratio
    from tempner.study.schema import Study


def _schedules(study: Study) -> list[Schedule]:
    return [
        Schedule(
            name=f"period_{period.slug}",
            label=f"Period {period.name} alone",
            role="period",
            phases=(Train(Pool((train_part(period),))),),
            period=period,
        )
        for period in study.train_periods
    ]


def _runs(planned: PlannedRuns) -> list[Run]:
    return planned.of("periods")


def _curve_runs(planned: PlannedRuns) -> list[Run]:
    return _runs(planned) if has_several_periods(planned.study) else []


def period_curve(results: Results) -> Table:
    """Return the test F1 of each period's model."""
    frame = frame_of(
        {"embedding": embedding, "train_period": period.name}
        | results.f1_columns(results.seeds(embedding, role="period", period=period))
        for embedding in results.embeddings("period")
        for period in results.train_periods
    )
    return Table("Figure 1", curve_caption(results, "models trained on one period each"), frame)


def _draw_curve(frame: pd.DataFrame) -> Figure:
    figure, (axes,) = new_panels(1)
    draw_lines(axes, frame, series="embedding", x="train_period", y="f1")
    axes.set(xlabel="Training period", ylabel="Test F1")
    return figure


def table3(results: Results) -> Table:
    """Return each period's model's test F1 by entity type."""

    def type_f1(period: Period, embedding: str, entity_type: str) -> float:
        runs = results.seeds(embedding, role="period", period=period)
        scores = [results.metrics(run)["types"].get(entity_type) for run in runs]
        tested = all(score and score["gold"] for score in scores)
        return fmean(score["f1"] for score in scores) if tested else math.nan

    frame = frame_of(
        {"train_period": period.name}
        | {
            f"{embedding} {entity_type}": type_f1(period, embedding, entity_type)
            for embedding in results.embeddings("period")
            for entity_type in results.splits.types
        }
        for period in results.train_periods
    )
    caption = f"F1 by entity type {scored_on(results)}, for models trained on one period each."
    return Table("Table 3", caption, frame, bold_best=True, named_by_users=True)


def table4(results: Results) -> Table:
    """Return each period's model's recall of the names that it never trained on."""
    frame = frame_of(
        {"train_period": period.name}
        | {
            embedding: _mean_recall(name_recall(results, period, embedding, seen=False))
            for embedding in results.embeddings("period")
        }
        for period in results.train_periods
    )
    caption = (
        f"Recall {scored_on(results)}, of the mentions that a model's one training period does "
        "not have. Case matters."
    )
    return Table("Table 4", caption, frame, bold_best=True, named_by_users=True)


def errors_table(results: Results) -> Table:
    """Return what each period's model made of the test set's entities."""
    from tempner.predictions.mistakes import mean_outcomes

    rows = []
    for embedding in results.embeddings("period"):
        for period in results.train_periods:
            seeds = results.predictions(results.seeds(embedding, role="period", period=period))
            row: dict[str, object] = {"embedding": embedding, "train_period": period.name}
            row |= mean_outcomes(results.splits.part(TEST), seeds)
            for column, seen in (("seen", True), ("unseen", False)):
                recall = name_recall(results, period, embedding, seen=seen)
                row[column] = int(recall.denominator[0].sum())
                row[f"{column}_recall"] = _mean_recall(recall)
            rows.append(row)
    caption = (
        f"What became of the entities of {the_test_set(results)}, "
        f"{over_seeds(results)}, by training period. A spurious prediction touches "
        "no true entity. A name is seen if the model's training data has it as a mention."
    )
    return Table("Errors by period", caption, frame_of(rows))


def name_recall(results: Results, period: Period, embedding: str, *, seen: bool) -> Ratio:
    """Return a period's model's recall of the test mentions that it has, or has not, trained on."""
    from tempner.statistics.novelty import recall_by_novelty

    known = results.names_in(train_part(period))
    seeds = results.predictions(results.seeds(embedding, role="period", period=period))
    return recall_by_novelty(
        results.splits.part(TEST), results.units(TEST), seeds, known, seen=seen
    )


def _mean_recall(recall: Ratio) -> float:
    return float(recall.per_seed.mean()) if recall.denominator.any() else math.nan


EXPERIMENT = Experiment(
    "periods",
    _schedules,
    needs_two_periods=False,
    outputs=(
        Output(
            "figure1", period_curve, Section.PAPER, position=2, runs=_curve_runs, figure=_draw_curve
        ),
        Output("table3", table3, Section.PAPER, position=3, runs=_runs, markdown=True),
        Output("table4", table4, Section.PAPER, position=5, runs=_runs, markdown=True),
        Output("errors", errors_table, Section.ERRORS, runs=_runs),
    ),
)
