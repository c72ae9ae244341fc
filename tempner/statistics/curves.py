"""One tagger's scores over time, from its examples of each period."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

import numpy as np
from scipy import sparse

from tempner.core.document import Document
from tempner.core.periods import in_years
from tempner.predictions.counts import Counts, f1_score, percent
from tempner.predictions.example import Example
from tempner.statistics.bootstrap import Floats, Resampled, draws, group_numbers
from tempner.statistics.series import Series, fit_slope, step_of
from tempner.statistics.significance import (
    ALPHA,
    Estimate,
    Term,
    contrast,
    contrast_over,
    exact_f1,
    exact_share,
    shown,
    shown_score,
)

RESAMPLES = 1000
# Twelve months fall a little short of a year if the first and last are not whole.
_ABOUT_A_YEAR = 0.95
TrendVerdict = Literal["falling", "rising", "not shown"]


class PeriodScores(TypedDict):
    """From 0 to 100, with 95% intervals. A score that no entity bears on is NaN."""

    documents: int
    entities: int
    precision: float
    recall: float
    f1: float
    ci_low: float
    ci_high: float
    precision_low: float
    precision_high: float
    recall_low: float
    recall_high: float


class _Bounded(NamedTuple):
    score: float
    low: float
    high: float


class _Size(NamedTuple):
    documents: int
    units: int
    copies: float
    """How often a document's text occurs, as a mean over documents: Kish's design effect."""


def scores_with_intervals(examples: Sequence[Example]) -> PeriodScores:
    """Return the scores of all types together. A document is resampled with its copies."""
    counts = [{"all": example.counts} for example in examples]
    return _resampled_scores(examples, counts, ["all"])["all"]


def scores_by_type(examples: Sequence[Example], types: Sequence[str]) -> dict[str, PeriodScores]:
    """Return each type's scores, all from one set of resamples."""
    return _resampled_scores(examples, [example.counts_by_type() for example in examples], types)


def _resampled_scores(
    examples: Sequence[Example], counts: Sequence[dict[str, Counts]], names: Sequence[str]
) -> dict[str, PeriodScores]:
    groups = group_numbers([example.unit for example in examples])
    size, width = _size_of(examples), len(Counts._fields)
    first_row = {name: width * number for number, name in enumerate(names)}
    values: list[float] = []
    rows: list[int] = []
    columns: list[int] = []
    for group, counts_by_name in zip(groups, counts, strict=True):
        for name in counts_by_name.keys() & first_row.keys():
            values += list(counts_by_name[name])
            rows += range(first_row[name], first_row[name] + width)
            columns += [group] * width
    # Sparse, since a document has few of a corpus's types. Entries of one group are added up.
    shape = width * len(names), size.units
    table = sparse.csr_array((values, (rows, columns)), shape=shape, dtype=np.float64)
    totals = table.sum(axis=1).reshape(len(names), width)
    resampled = np.hstack([table @ times_drawn for times_drawn in draws(size.units, RESAMPLES)])
    resampled = resampled.reshape(len(names), width, RESAMPLES)
    return {
        name: _scores(Counts(*totals[number].tolist()), resampled[number], size)
        for number, name in enumerate(names)
    }


def _size_of(examples: Sequence[Example]) -> _Size:
    unit_of = {example.document.group: example.unit for example in examples}
    sizes = Counter(unit_of.values()).values()
    return _Size(len(unit_of), len(sizes), sum(size**2 for size in sizes) / len(unit_of))


def _scores(total: Counts, resampled: Floats, size: _Size) -> PeriodScores:
    correct, predicted, gold = resampled
    independent = Counts(*(count / size.copies for count in total))
    precision = recall = f1 = _Bounded(math.nan, math.nan, math.nan)
    if total.predicted:
        exact = exact_share(independent.correct, independent.predicted)
        precision = _bounded(total.precision, percent(correct, predicted), exact, size.units)
    if total.gold:
        exact = exact_share(independent.correct, independent.gold)
        recall = _bounded(total.recall, percent(correct, gold), exact, size.units)
    if total.predicted or total.gold:
        exact = exact_f1(independent)
        f1 = _bounded(total.f1, f1_score(correct, predicted, gold), exact, size.units)
    return PeriodScores(
        documents=size.documents,
        entities=int(total.gold),
        precision=precision.score,
        recall=recall.score,
        f1=f1.score,
        ci_low=f1.low,
        ci_high=f1.high,
        precision_low=precision.low,
        precision_high=precision.high,
        recall_low=recall.low,
        recall_high=recall.high,
    )


def _bounded(
    score: float, per_resample: Floats, exact: tuple[float, float], units: int
) -> _Bounded:
    """Resampling allows for errors that cluster, and the exact interval for there being few."""
    low, high = shown_score(contrast([1], [Resampled(np.array([score]), per_resample, units)]))
    if math.isnan(low):
        return _Bounded(score, math.nan, math.nan)
    exact_low, exact_high = exact
    return _Bounded(score, min(low, exact_low), max(high, exact_high))


def mean_time(documents: Sequence[Document]) -> float:
    """Return the documents' mean date in years. A period's bounds may be open, and will not do."""
    return math.fsum(in_years(document.date or "") for document in documents) / len(documents)


def trend_per_year(periods: Sequence[Term], times: Floats) -> Estimate:
    """Return the slope of a score or a gap, with thin periods counting less.

    The interval allows for spells of hard or easy periods, and for a yearly wave.
    """
    series = Series.of(times, [contrast(weights, scores) for weights, scores in periods])
    fit = fit_slope(series)
    terms = [
        ([period_weight * weight for weight in weights], scores)
        for (weights, scores), period_weight in zip(periods, fit.weights, strict=True)
    ]
    return fit_slope(series, seasons=True).widening(fit.widening(contrast_over(terms)))


def years_covered(times: Floats) -> float:
    """Return the time from the start of the first period to the end of the last."""
    return float(times[-1] - times[0]) + step_of(times)


def covers_all_seasons(years: float) -> bool:
    """Return whether so long a span could tell a trend from part of a yearly wave."""
    return years >= _ABOUT_A_YEAR


def trend_verdict(trend: Estimate, years: float, alpha: float = ALPHA) -> TrendVerdict:
    """Return the direction that the whole interval shows, if so many years can show one."""
    if not covers_all_seasons(years):
        return "not shown"
    low, high = shown(trend, alpha)
    if high < 0:
        return "falling"
    return "rising" if low > 0 else "not shown"
