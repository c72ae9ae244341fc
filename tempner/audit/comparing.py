"""One tagger against another on the same documents: in all, and by type, segment and period."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

import pandas as pd

from tempner.audit.sample import Parts, Sample
from tempner.predictions.counts import Counts, f1_score
from tempner.statistics.bootstrap import Floats, summed_by_group
from tempner.statistics.gains import Measured, measure_gain
from tempner.statistics.significance import ALPHA, Noise, Verdict


class Gain(TypedDict):
    """F1 runs from 0 to 100. The interval is NaN where under two documents have an entity."""

    documents: int
    entities: int
    new_f1: float
    old_f1: float
    delta: float
    ci_low: float
    ci_high: float
    verdict: Verdict


class PairedCounts(NamedTuple):
    new: Floats
    """(independent documents, 3): correct, predicted and gold entities. So is `old`."""
    old: Floats
    documents: int
    """With the copies, each of which is added to its original's counts."""
    is_one_tagger: bool = False

    def measured(self) -> Measured:
        """Return the new tagger's F1 minus the old one's."""
        if self.is_one_tagger:
            return Measured(0.0, Noise(0, freedom=1), swing=0, step=0)
        return measure_gain(self.new, self.old)

    def gain(self, alpha: float = ALPHA) -> Gain:
        """Return both scores and their difference, with its interval at this level."""
        measured = self.measured()
        low, high = measured.interval(alpha)
        verdict: Verdict = "inconclusive"
        if low > 0:
            verdict = "better"
        elif high < 0:
            verdict = "worse"
        new_total, old_total = self.new.sum(axis=0), self.old.sum(axis=0)
        return Gain(
            documents=self.documents,
            entities=int(Counts(*new_total).gold),
            new_f1=float(f1_score(*new_total)),
            old_f1=float(f1_score(*old_total)),
            delta=measured.value,
            ci_low=low,
            ci_high=high,
            verdict=verdict,
        )


class Comparison(NamedTuple):
    overall: PairedCounts
    by_type: Mapping[str, PairedCounts]
    by_segment: Mapping[str, PairedCounts]

    @classmethod
    def of(cls, sample: Sample) -> "Comparison":
        """Return the counts of the sample's first tagger beside those of its second."""
        everything = list(range(len(sample.examples[0])))
        [overall] = paired_counts(sample, {"all": everything}).values()
        return cls(overall, _counts_by_type(sample), paired_counts(sample, sample.segments))

    def gains_of_parts(self) -> tuple[dict[str, Gain], dict[str, Gain]]:
        """Return the gains by type and by segment. Their intervals all hold 19 times in 20."""
        parts = len(self.by_type) + len(self.by_segment)
        return (
            {name: counts.gain(ALPHA / parts) for name, counts in self.by_type.items()},
            {name: counts.gain(ALPHA / parts) for name, counts in self.by_segment.items()},
        )


def paired_counts(sample: Sample, parts: Parts) -> dict[str, PairedCounts]:
    """Return both taggers' counts in each part."""
    return {
        name: _paired(sample, part, [[side[n].counts for n in part] for side in sample.examples])
        for name, part in parts.items()
    }


def _counts_by_type(sample: Sample) -> dict[str, PairedCounts]:
    sides = [[example.counts_by_type() for example in side] for side in sample.examples]
    parts: Parts = {kind: [] for kind in sample.coverage["scored"]}
    for position, (new, old) in enumerate(zip(*sides, strict=True)):
        for kind in new | old:
            parts[kind].append(position)
    return {
        kind: _paired(sample, part, [[side[n].get(kind, Counts()) for n in part] for side in sides])
        for kind, part in parts.items()
    }


def _paired(
    sample: Sample, positions: Sequence[int], sides: Sequence[Sequence[Counts]]
) -> PairedCounts:
    units = [sample.examples[0][position].unit for position in positions]
    new, old = (summed_by_group(counts, units) for counts in sides)
    documents = {sample.examples[0][position].document.group for position in positions}
    return PairedCounts(new, old, len(documents), sample.is_one_tagger)


def gain_table(heading: str, gains: Mapping[str, Gain]) -> pd.DataFrame:
    """Return a row for each gain, with its name under `heading`."""
    rows = [{heading: name, **gain} for name, gain in gains.items()]
    return pd.DataFrame(rows, columns=[heading, *Gain.__annotations__])
