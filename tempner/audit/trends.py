"""Whether a score or a gap moves over the periods, and how soon a loss could be due."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import TypedDict

import numpy as np

from tempner.core.periods import DAYS_PER_YEAR
from tempner.predictions.example import Example
from tempner.statistics.bootstrap import f1_ratio_of, resample
from tempner.statistics.curves import (
    RESAMPLES,
    TrendVerdict,
    mean_time,
    trend_per_year,
    trend_verdict,
    years_covered,
)
from tempner.statistics.significance import ALPHA, Term, shown

ByPeriod = Mapping[str, Sequence[Example]]
"""One tagger's examples, from the oldest period to the newest."""

_FURTHEST_YEARS = 100


class Trend(TypedDict):
    """The numbers are NaN where there are too few periods for them."""

    f1_per_year: float
    ci_low: float
    ci_high: float
    verdict: TrendVerdict
    periods: int
    years_covered: float


class Tolerance(TypedDict):
    f1: float
    years_at_worst: float
    """NaN if even the interval's worst end is no fall."""
    look_again_by: str | None


def trend_over(
    periods: Sequence[str], tagger: ByPeriod, other: ByPeriod | None = None, *, alpha: float = ALPHA
) -> Trend:
    """Return the trend of a tagger's F1 over these periods, or that of its lead over another."""
    usable = [name for name in periods if _can_be_resampled(tagger[name])]
    if len(usable) < 2:
        return Trend(
            f1_per_year=math.nan,
            ci_low=math.nan,
            ci_high=math.nan,
            verdict="not shown",
            periods=len(usable),
            years_covered=math.nan,
        )
    sides, weights = ([tagger], [1]) if other is None else ([tagger, other], [1, -1])
    terms: list[Term] = [
        (weights, resample([f1_ratio_of(side[name]) for side in sides], RESAMPLES))
        for name in usable
    ]
    times = np.array([mean_time([example.document for example in tagger[name]]) for name in usable])
    slope, years = trend_per_year(terms, times), years_covered(times)
    low, high = shown(slope, alpha)
    return Trend(
        f1_per_year=slope.value,
        ci_low=low,
        ci_high=high,
        verdict=trend_verdict(slope, years, alpha),
        periods=len(usable),
        years_covered=years,
    )


def _can_be_resampled(examples: Sequence[Example]) -> bool:
    return len({example.unit for example in examples if example.gold}) > 1


def tolerance_of(trend: Trend, tolerate: float, last_label: date | None) -> Tolerance:
    """Return when that much F1 would be lost at the trend's worst end, from the last label on."""
    years = tolerate / -trend["ci_low"] if trend["ci_low"] < 0 else math.nan
    due = None
    if last_label and years < _FURTHEST_YEARS and last_label.year + years < date.max.year:
        due = (last_label + timedelta(days=years * DAYS_PER_YEAR)).isoformat()
    return Tolerance(f1=tolerate, years_at_worst=years, look_again_by=due)
