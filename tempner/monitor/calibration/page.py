"""A calibration's page: how far its probabilities hold, and the thresholds on them."""

import math
from collections.abc import Sequence

import pandas as pd

from tempner.core.notes import Note
from tempner.monitor.calibration.thresholds import ALL_TYPES, THRESHOLDS, reached
from tempner.predictions.types import Coverage
from tempner.report.axes import Axis, Tick
from tempner.report.charts import Chart, Series
from tempner.report.page import Page, coverage_sentences
from tempner.report.parts import KeyNumber, Section, Step, Verdict
from tempner.report.table import Table
from tempner.report.wording import counted, interval
from tempner.statistics.significance import exact_share
from tempner.taggers.calibration import ReferenceScores

_STEPS = (
    Step(
        "Estimate its F1 on new text, without labels.", "tempner monitor FOLDER STREAM -o report/"
    ),
    Step(
        "Keep only likely entities, with a threshold from the table below.",
        "tempner tag FOLDER TEXTS --min-probability THRESHOLD",
    ),
)


def calibration_page(
    tagger: str,
    reference: ReferenceScores,
    reliability: pd.DataFrame,
    thresholds: Table,
    *,
    auroc: float,
    calibration_error: float,
    coverage: Coverage,
    notes: Sequence[Note],
) -> Page:
    """Return the report of a calibration."""
    on_reference = [
        f"On the reference's {reference.documents:,} documents, F1 is {reference.f1:.1f}, with a "
        f"standard error of {reference.f1_error:.1f}.",
        *coverage_sentences(coverage, "the reference's"),
    ]
    measured = [f"Out of sample, the calibration error is {calibration_error:.3f}."]
    numbers = [
        KeyNumber(
            "Reference F1", f"{reference.f1:.1f}", f"standard error {reference.f1_error:.1f}"
        ),
        KeyNumber("Calibration error", f"{calibration_error:.3f}", "0 is perfect"),
    ]
    if not math.isnan(auroc):
        measured.append(f"Right and wrong entities are told apart with AUROC {auroc:.2f}.")
        numbers.append(KeyNumber("AUROC", f"{auroc:.2f}", "0.5 is chance, and 1 is perfect"))
    numbers.append(KeyNumber("Entities", f"{reliability['entities'].sum():,}", "that it tagged"))
    headline = (
        "Each entity gets the probability that it is right. On average, those are off by "
        f"{100 * calibration_error:.1f} percentage points."
    )
    caption = (
        "The share of entities that is right, by the probability that they got, out of sample."
    )
    listed = reached(thresholds)
    reasons = [*on_reference, *_trade_offs(listed.frame)]
    sections = [Section("Reliability", caption, _reliability_chart(reliability))]
    if not listed.frame.empty:
        lowest = (
            "The lowest probability at which the entities that are kept reach a precision, out of "
            "sample. One that too few entities reach is not listed."
        )
        sections.append(Section(listed.title, lowest, listed))
    return Page(
        job="Calibration",
        subject=tagger,
        scope=counted(reference.documents, "labelled document"),
        verdict=Verdict("plain", "Calibrated", headline, reasons, _STEPS),
        numbers=numbers,
        sections=lambda: sections,
        tables={"reliability": Table("Reliability", caption, reliability), THRESHOLDS: thresholds},
        sentences=[*on_reference, *measured],
        notes=notes,
    )


def _trade_offs(thresholds: pd.DataFrame) -> list[str]:
    return [
        f"From a probability of {row.threshold:.2f}, {row.precision:.0f}% of its entities are "
        f"right ({interval(row.ci_low, row.ci_high)}), and {row.recall:.0f}% of the true ones "
        "are found."
        for row in thresholds[thresholds["type"] == ALL_TYPES].itertuples()
    ]


def _reliability_chart(bins: pd.DataFrame) -> Chart:
    probabilities, shares = (100 * bins["probability"]).tolist(), (100 * bins["right"]).tolist()
    lows, highs, tips = [], [], []
    for probability, share, count in zip(probabilities, shares, bins["entities"], strict=True):
        low, high = exact_share(round(share * count / 100), count)
        lows.append(low)
        highs.append(high)
        tips.append(
            f"At {probability:.0f}%, {share:.0f}% of {count:,} are right ({interval(low, high)})."
        )
    ticks = [Tick(percent, f"{percent}%") for percent in range(0, 101, 25)]
    axis = Axis([], probabilities, slot=10, ticks=ticks)
    series = [
        Series("Percent right, with its 95% interval", shares, lows, highs),
        Series("Perfect", probabilities, look="reference"),
    ]
    return Chart(axis, series, tips=tips, size="large")
