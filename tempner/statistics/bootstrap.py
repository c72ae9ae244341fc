"""The paired bootstrap over test documents, worked from counts so that it takes seconds."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tempner.predictions.counts import Counts, f1_fraction, percent
from tempner.predictions.example import Example

Floats = NDArray[np.float64]

RESAMPLES = 10_000
_DRAWS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Ratio:
    """A percentage whose two sides are sums over source documents, as F1 and recall are."""

    numerator: Floats
    """(seeds, source documents), as is the denominator."""
    denominator: Floats
    without_each: "Ratio | None" = None
    """For an ensemble, which is a single row: its counts with each member left out."""

    @property
    def per_seed(self) -> Floats:
        """Return each seed's score. For an ensemble, they are the jackknife's pseudo-values."""
        scores: Floats = percent(self.numerator.sum(axis=1), self.denominator.sum(axis=1))
        if self.without_each is None:
            return scores
        others = self.without_each.per_seed
        pseudo: Floats = scores[0] + (len(others) - 1) * (others.mean() - others)
        return pseudo


@dataclass(frozen=True)
class Resampled:
    per_seed: Floats
    """(seeds,): the score on the real test set."""
    per_resample: Floats
    """(resamples,): the mean over seeds on each resampled test set."""
    documents: int


def group_numbers(groups: Iterable[Hashable]) -> list[int]:
    """Return a number for each sentence's source document, counted in order of appearance."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(group, len(numbers)) for group in groups]


def summed_by_group(counts: Iterable[Counts], groups: Iterable[Hashable]) -> Floats:
    """Return (source documents, 3) counts. A document's sentences are no independent sample."""
    numbers = group_numbers(groups)
    columns = np.fromiter(chain.from_iterable(counts), np.float64).reshape(-1, 3).T
    return np.column_stack([np.bincount(numbers, column) for column in columns]).astype(np.float64)


def sums_by_seed(
    gold: Sequence[Sequence[Hashable]],
    seeds: Sequence[Sequence[Sequence[Hashable]]],
    groups: Sequence[Hashable],
) -> Floats:
    """Return the correct, predicted and gold counts, each as (seeds, source documents)."""
    by_seed = []
    for predictions in seeds:
        counts = [Counts.of(*sentence) for sentence in zip(gold, predictions, strict=True)]
        by_seed.append(summed_by_group(counts, groups).T)
    return np.stack(by_seed, axis=1)


def f1_ratio(
    gold: Sequence[Sequence[Hashable]],
    seeds: Sequence[Sequence[Sequence[Hashable]]],
    groups: Sequence[Hashable],
) -> Ratio:
    """Return F1 as a ratio, from each sentence's gold entities and each seed's predicted ones."""
    correct, predicted, gold_count = sums_by_seed(gold, seeds, groups)
    return Ratio(*f1_fraction(correct, predicted, gold_count))


def f1_ratio_of(examples: Sequence[Example]) -> Ratio:
    """Return one tagger's F1 on these examples as a ratio."""
    correct, predicted, gold = true_counts(examples).T[:, np.newaxis]
    return Ratio(*f1_fraction(correct, predicted, gold))


def true_counts(examples: Sequence[Example]) -> Floats:
    """Return the examples' counts as (independent units, 3)."""
    units = [example.unit for example in examples]
    return summed_by_group((example.counts for example in examples), units)


def draws(documents: int, resamples: int) -> Iterator[Floats]:
    """Yield how often each document is drawn, as (documents, some of the resamples).

    The draws are the same at every call, so scores on one test set are always paired.
    """
    rng, at_once = np.random.default_rng(0), max(1, _DRAWS_AT_ONCE // documents)
    for done in range(0, resamples, at_once):
        size = min(at_once, resamples - done)
        drawn = rng.integers(documents, size=(size, documents))
        # Each resample gets a range of bins to itself, so that one call counts them all.
        drawn += documents * np.arange(size)[:, np.newaxis]
        times_drawn = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        yield times_drawn.T.astype(np.float64)


def resample(ratios: Sequence[Ratio], resamples: int = RESAMPLES) -> list[Resampled]:
    """Return each ratio's scores on the same resampled test sets."""
    numerators = np.concatenate([ratio.numerator for ratio in ratios])
    denominators = np.concatenate([ratio.denominator for ratio in ratios])
    documents = numerators.shape[1]
    scores = np.hstack(
        [
            percent(numerators @ times_drawn, denominators @ times_drawn)
            for times_drawn in draws(documents, resamples)
        ]
    )
    ends = np.cumsum([len(ratio.numerator) for ratio in ratios])
    return [
        Resampled(ratio.per_seed, by_seed.mean(axis=0), documents)
        for ratio, by_seed in zip(ratios, np.split(scores, ends[:-1]), strict=True)
    ]


def pooled(ratios: Sequence[Ratio]) -> Ratio:
    """Return one score over several test sets, in which every document counts once."""
    left_out = [ratio.without_each for ratio in ratios if ratio.without_each]
    return Ratio(
        np.hstack([ratio.numerator for ratio in ratios]),
        np.hstack([ratio.denominator for ratio in ratios]),
        pooled(left_out) if left_out else None,
    )
