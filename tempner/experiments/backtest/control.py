"""Is it age, or do later labels teach better? Equally large models on earlier text too.

Better labels raise a model's score on every period. Age lowers it with the text's distance in time.
A model's quality, and so all luck of its sample, cancels in the slope over that distance.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tempner.core.periods import Period
from tempner.experiments.backtest.next_period import RESAMPLES
from tempner.experiments.backtest.triangle import qualities, quality_weights, weighted_sum
from tempner.experiments.results import Results
from tempner.splits.splitter import whole_part
from tempner.statistics.bootstrap import Floats, Ratio, Resampled, resample
from tempner.statistics.series import PERSISTENCE, correlations, fit_slope, wider
from tempner.statistics.significance import Estimate, Noise, contrast_over, slope_weights
from tempner.study.runs import Run

OtherPeriods = Sequence[Mapping[int, Resampled]]
"""For each period, the scores of all other periods' models, by their origin's number."""

_UNKNOWN = Estimate(math.nan, Noise(0, 0))


@dataclass(frozen=True)
class Control:
    """Two slopes, in F1 per year."""

    earlier_gain: Estimate
    """What a newer model gains on text from before it."""
    distance: Estimate
    """What any model loses as the text is further from it, in either direction."""


def other_period_scores(results: Results, models: Sequence[Sequence[Run]]) -> OtherPeriods:
    """Return the scores on every period, given the seeds of each training period's model."""
    scores = []
    for number, period in enumerate(results.periods):
        others = [origin for origin in range(len(models)) if origin != number]
        counts = counts_on_new_text(results, [models[origin] for origin in others], period)
        scores.append(dict(zip(others, resample(counts, RESAMPLES), strict=True)))
    return scores


def counts_on_new_text(
    results: Results, models: Sequence[Sequence[Run]], period: Period
) -> list[Ratio]:
    """Return each model's F1 counts on the period's text that, seed by seed, none trained on."""
    part = whole_part(period)
    documents, units = results.splits.part(part), results.units(part)
    is_new = []
    for runs in zip(*models, strict=True):
        trained = {document.group for run in runs for document in results.training_documents(run)}
        seen = {unit for d, unit in zip(documents, units, strict=True) if d.group in trained}
        is_new.append([unit not in seen for unit in dict.fromkeys(units)])
    counts = [results.f1_counts(seeds, part) for seeds in models]
    return [
        Ratio(np.where(is_new, ratio.numerator, 0), np.where(is_new, ratio.denominator, 0))
        for ratio in counts
    ]


def measure_control(scores: OtherPeriods, trained: Floats, times: Floats) -> Control:
    """Return the control, given the time of each model's training data and of each period."""
    if len(trained) < 3:
        return Control(_UNKNOWN, _UNKNOWN)
    return Control(_earlier_gain(scores, trained), _distance_loss(scores, trained, times))


def _earlier_gain(scores: OtherPeriods, trained: Floats) -> Estimate:
    """With time reversed, the scores on earlier text are a triangle like those on later text."""
    newest_first = range(len(trained) - 1, 0, -1)
    triangle = [
        [scores[oldest - 1][origin] for origin in newest_first if origin >= oldest]
        for oldest in newest_first
    ]
    times = trained[list(newest_first)]
    weights = np.tensordot(slope_weights(times), quality_weights(len(times)), axes=1)
    return fit_slope(qualities(triangle, times)).widening(weighted_sum(weights, triangle))


def _distance_loss(scores: OtherPeriods, trained: Floats, times: Floats) -> Estimate:
    period_of_score = np.array([period for period, row in enumerate(scores) for _ in row])
    model_of_score = np.array([origin for row in scores for origin in row])
    means = np.array([score.per_seed.mean() for row in scores for score in row.values()])
    closeness = -np.abs(times[period_of_score] - trained[model_of_score])
    models, periods = np.eye(len(trained))[model_of_score], np.eye(len(times))[period_of_score]
    design = np.column_stack([closeness, models, periods[:, 1:]])
    solver = np.linalg.pinv(design, rtol=1e-9)
    weights = solver[0]
    measured = contrast_over(
        [
            (list(weights[period_of_score == period]), list(row.values()))
            for period, row in enumerate(scores)
        ]
    )
    # A model may also suit a spell of periods by chance, which only the residuals show.
    residuals = means - design @ (solver @ means)
    freedom = len(means) - design.shape[1]
    by_model = np.zeros((len(trained), len(times)))
    by_model[model_of_score, period_of_score] = weights
    spread = np.sum(by_model @ correlations(times, PERSISTENCE) * by_model)
    error = math.sqrt(residuals @ residuals / freedom * max(spread, weights @ weights))
    return wider(measured, Estimate(measured.value, Noise(error, freedom)))
