"""One tagger's scores by segment, with verdicts that allow for the number of segments."""

import math
from collections.abc import Sequence
from typing import Literal, TypedDict

import numpy as np
import pandas as pd

from tempner.audit.sample import Sample
from tempner.audit.trends import ByPeriod, trend_over
from tempner.predictions.example import Example
from tempner.statistics.bootstrap import Floats, true_counts
from tempner.statistics.curves import scores_with_intervals
from tempner.statistics.gains import measure_f1
from tempner.statistics.significance import ALPHA


class GapToRest(TypedDict):
    """A segment's F1 minus that of all other text."""

    gap_to_rest: float
    gap_low: float
    gap_high: float
    verdict: Literal["lower", "higher", "not shown"]


def segment_table(sample: Sample, regular_periods: Sequence[str]) -> pd.DataFrame:
    """Return each segment's scores, its gap to all other text, and its trend."""
    examples, alpha = sample.examples[0], ALPHA / len(sample.segments)
    counts = {
        segment: true_counts([examples[n] for n in part])
        for segment, part in sample.segments.items()
    }
    rows = []
    for segment, periods in _by_segment_and_period(sample).items():
        others = [counts[other] for other in counts if other != segment]
        trend = trend_over([p for p in regular_periods if p in periods], periods, alpha=alpha)
        rows.append(
            {
                "segment": segment,
                **scores_with_intervals([examples[n] for n in sample.segments[segment]]),
                **gap_to_rest(counts[segment], others, alpha),
                "f1_per_year": trend["f1_per_year"],
                "trend_low": trend["ci_low"],
                "trend_high": trend["ci_high"],
                "trend": trend["verdict"],
            }
        )
    return pd.DataFrame(rows)


def gap_to_rest(counts: Floats, others: Sequence[Floats], alpha: float) -> GapToRest:
    """Return a segment's F1 minus that of the others together, from their documents' counts."""
    gap = GapToRest(gap_to_rest=math.nan, gap_low=math.nan, gap_high=math.nan, verdict="not shown")
    if not (counts.any() and any(other.any() for other in others)):
        return gap
    segment, rest = measure_f1(counts), measure_f1(np.vstack(others))
    gap["gap_to_rest"] = value = segment.value - rest.value
    margin = math.hypot(segment.margin(alpha), rest.margin(alpha))
    if math.isfinite(margin):
        gap["gap_low"], gap["gap_high"] = max(value - margin, -100), min(value + margin, 100)
    if abs(value) > margin:
        gap["verdict"] = "higher" if value > 0 else "lower"
    return gap


def segment_period_table(sample: Sample) -> pd.DataFrame:
    """Return each segment's scores in each period that has any of it."""
    return pd.DataFrame(
        {"segment": segment, "period": period, **scores_with_intervals(examples)}
        for segment, periods in _by_segment_and_period(sample).items()
        for period, examples in periods.items()
    )


def _by_segment_and_period(sample: Sample) -> dict[str, ByPeriod]:
    segment_at = {n: segment for segment, part in sample.segments.items() for n in part}
    found: dict[str, dict[str, list[Example]]] = {segment: {} for segment in sample.segments}
    for period, part in sample.periods.items():
        for position in part:
            found[segment_at[position]].setdefault(period, []).append(sample.examples[0][position])
    return dict(found)
