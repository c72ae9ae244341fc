"""Is my tagger getting worse? Any tagger on dated labels, with no study and no training."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from tempner.audit import tables
from tempner.audit.comparing import Comparison, Gain, gain_table
from tempner.audit.learnt import TrainedOn
from tempner.audit.sample import ALL, Parts, Sample, tagged_sample
from tempner.audit.segments import segment_period_table, segment_table
from tempner.audit.trends import ByPeriod, Tolerance, Trend, tolerance_of, trend_over
from tempner.core.calendar_units import By, period_sizes, stray_periods
from tempner.core.notes import Note
from tempner.core.periods import days_of
from tempner.corpus.options import ReadOptions
from tempner.corpus.reading import Corpus
from tempner.corpus.sources import Paths
from tempner.predictions.counts import check_tolerance
from tempner.predictions.example import Example
from tempner.predictions.types import Coverage
from tempner.taggers.naming import TaggerLike, name_of
from tempner.taggers.running import Tagging

_THIN_ENTITIES = 100


@dataclass(frozen=True)
class Audit:
    """F1 runs from 0 to 100, and intervals are 95%."""

    tagger: str
    periods: pd.DataFrame
    types: pd.DataFrame
    trend: Trend
    names: pd.DataFrame
    """Recall of names that an earlier period has, and of new ones."""
    errors: pd.DataFrame
    missed: pd.DataFrame
    notes: list[Note]
    coverage: Coverage
    latest: str
    """The last period that is not stray, which `missed` is about."""
    against: str | None = None
    gap: pd.DataFrame | None = None
    """The tagger's F1 minus the other's, by period and in all."""
    gap_trend: Trend | None = None
    tolerance: Tolerance | None = None
    segment: str | None = None
    """The field that makes the segments."""
    segments: pd.DataFrame | None = None
    """Each one's scores, its gap to all other text and its trend, which allow for their number."""
    segment_periods: pd.DataFrame | None = None
    gap_by_type: pd.DataFrame | None = None
    gap_by_segment: pd.DataFrame | None = None
    """Its intervals and those of `gap_by_type` all hold together, 19 times in 20."""
    left_out_as_training: int = 0
    known_names: int = 0
    """How many names the training text labels. They count as seen."""


def audit(
    tagger: TaggerLike,
    labels: Paths | Corpus,
    *,
    by: By | None = None,
    map: Mapping[str, str] | None = None,
    types: Collection[str] | None = None,
    against: TaggerLike | None = None,
    tolerate: float | None = None,
    segment: str | None = None,
    trained_on: TrainedOn | None = None,
    options: ReadOptions | None = None,
    tagging: Tagging = Tagging(),  # noqa: B008 (immutable)
) -> Audit:
    """Return a tagger's scores on each period of dated labels.

    `map` turns its types into the corpus's. `types` are those to score: by default, all that the
    corpus and either tagger have. `segment` is a field of the rows that results are also given by.
    Text that it was `trained_on` is left out.
    """
    if tolerate is not None:
        check_tolerance(tolerate)
    sample = tagged_sample(
        [tagger] if against is None else [tagger, against],
        labels,
        by=by,
        mapping=map or {},
        types=types,
        segment=segment,
        trained_on=trained_on,
        held_out_only=trained_on is not None,
        options=options or ReadOptions(),
        tagging=tagging,
    )
    sizes = period_sizes(Counter(d.date for d in sample.documents if d.date), sample.by)
    stray = stray_periods(sizes)
    regular = sorted(sizes.keys() - stray)

    periods = _by_period(sample.examples[0], sample.periods)
    other = None if against is None else _by_period(sample.examples[1], sample.periods)
    gap_by_type, gap_by_segment = (None, None) if against is None else _gaps_of_parts(sample)
    scores, trend = tables.period_table(periods), trend_over(regular, periods)
    latest = max(regular, default=ALL)
    tolerance = None
    if tolerate is not None:
        last_date = max(example.document.date or "" for example in periods[latest])
        tolerance = tolerance_of(trend, tolerate, days_of(last_date)[1] if last_date else None)
    return Audit(
        tagger=name_of(tagger),
        periods=scores,
        types=tables.type_table(periods, sample.coverage["scored"]),
        trend=trend,
        names=tables.novelty_table(periods, sample.known_names),
        errors=tables.error_table(periods),
        missed=tables.missed_table(periods[latest]),
        notes=[*sample.notes, *_notes_on_periods(scores, stray)],
        coverage=sample.coverage,
        latest=latest,
        against=None if against is None else name_of(against),
        gap=None if other is None else tables.gap_table(sample),
        gap_trend=None if other is None else trend_over(regular, periods, other),
        tolerance=tolerance,
        segment=sample.segment,
        segments=segment_table(sample, regular) if sample.segment else None,
        segment_periods=segment_period_table(sample) if sample.segment else None,
        gap_by_type=gap_by_type,
        gap_by_segment=gap_by_segment,
        left_out_as_training=sample.left_out_as_training,
        known_names=len(sample.known_names),
    )


def _by_period(examples: Sequence[Example], periods: Parts) -> ByPeriod:
    return {name: [examples[n] for n in positions] for name, positions in periods.items()}


def _gaps_of_parts(sample: Sample) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    def table(heading: str, gains: Mapping[str, Gain]) -> pd.DataFrame:
        return gain_table(heading, gains).rename(columns={"new_f1": "f1", "old_f1": "other_f1"})

    by_type, by_segment = Comparison.of(sample).gains_of_parts()
    return table("type", by_type), table("segment", by_segment) if sample.segment else None


def _notes_on_periods(scores: pd.DataFrame, stray: Collection[str]) -> list[Note]:
    notes = []
    if stray:
        text = (
            "Left out of the trend, since they are tiny or far from the other periods: "
            f"{', '.join(sorted(stray))}. Check their dates."
        )
        notes.append(Note("stray_periods", text))
    thin = list(scores["period"][scores["entities"] < _THIN_ENTITIES])
    if thin:
        text = f"Thin periods, with under {_THIN_ENTITIES} entities: {', '.join(thin)}."
        notes.append(Note("thin_periods", text))
    return notes
