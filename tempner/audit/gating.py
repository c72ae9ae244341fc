"""May a new tagger replace the old one? Both are scored on the same labels."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from tempner.audit import decision
from tempner.audit.changed_names import Mistakes, changed_name_tables
from tempner.audit.comparing import Comparison, Gain, gain_table, paired_counts
from tempner.audit.decision import GateVerdict, Reason
from tempner.audit.learnt import TrainedOn
from tempner.audit.sample import ALL, Sample, tagged_sample
from tempner.core.calendar_units import By
from tempner.core.errors import TempnerError
from tempner.core.notes import Note
from tempner.corpus.options import ReadOptions
from tempner.corpus.reading import Corpus
from tempner.corpus.sources import Paths
from tempner.predictions.types import Coverage
from tempner.taggers.naming import TaggerLike, name_of
from tempner.taggers.running import Tagging


@dataclass(frozen=True)
class Gate:
    """A gain is the new tagger's F1 minus the old one's, from 0 to 100. Intervals are 95%."""

    new: str
    old: str
    verdict: GateVerdict
    reasons: list[Reason]
    """Why the old one is to be kept."""
    margin: float
    type_margin: float
    gain: Gain
    types: pd.DataFrame
    """Each type's gain, and whether it is shown to be `over_margin`."""
    segment: str | None
    """The field that makes the segments."""
    segments: pd.DataFrame | None
    """The same by segment. These intervals and those of `types` all hold together."""
    periods: pd.DataFrame
    """The gain in each period, which decides nothing. Undated labels have none."""
    fixed: pd.DataFrame
    broken: pd.DataFrame
    """The names that changed most, each with its mentions that were `fixed` and `broken`."""
    mistakes_fixed: int
    mistakes_broken: int
    labels_needed: int | None
    """If unsure, how many more documents settle it four times in five, even for equal taggers."""
    labels_if_gain_holds: int | None
    """The same if the measured gain is the true one, or else `labels_needed` if that is fewer."""
    left_out_as_training: int
    coverage: Coverage
    notes: list[Note]


def gate(
    new: TaggerLike,
    old: TaggerLike,
    labels: Paths | Corpus,
    *,
    margin: float = 1.0,
    type_margin: float = 5.0,
    segment: str | None = None,
    trained_on: TrainedOn | None = None,
    by: By | None = None,
    map: Mapping[str, str] | None = None,
    types: Collection[str] | None = None,
    options: ReadOptions | None = None,
    tagging: Tagging = Tagging(),  # noqa: B008 (immutable)
) -> Gate:
    """Return whether `new` may replace `old`, and why.

    The verdict is `keep` if it is shown to be worse, or to lose more than `type_margin` on a type
    or `segment`; else `replace` if it is shown to lose less than `margin`; else `unsure`. Text that
    either was `trained_on`, or knows that it learnt from, is left out.
    """
    _check_margin("--margin", margin)
    _check_margin("--type-margin", type_margin)
    sample = tagged_sample(
        [new, old],
        labels,
        by=by,
        mapping=map or {},
        types=types,
        segment=segment,
        trained_on=trained_on,
        held_out_only=True,
        options=options or ReadOptions(),
        tagging=tagging,
    )
    comparison = Comparison.of(sample)
    decided = decision.decide(comparison, margin, type_margin)
    _check_either_works(decided.gain)
    needed = if_gain_holds = None
    if decided.verdict == "unsure" and not sample.is_one_tagger:
        needed = decision.labels_needed(comparison.overall, margin)
        hopeful = decision.labels_if_true(comparison.overall, margin, decided.gain["delta"])
        if_gain_holds = min(filter(None, (needed, hopeful)), default=None)

    new_examples, old_examples = sample.examples
    fixed = Mistakes.only_of(old_examples, new_examples)
    broken = Mistakes.only_of(new_examples, old_examples)
    fixed_names, broken_names = changed_name_tables(fixed, broken)
    segments = _part_table("segment", decided.by_segment, type_margin)
    # The verdict needs no dates, so their lack matters only if periods were asked for.
    notes = [note for note in sample.notes if by or note.kind != "undated"]
    return Gate(
        new=name_of(new),
        old=name_of(old),
        verdict=decided.verdict,
        reasons=decided.reasons,
        margin=margin,
        type_margin=type_margin,
        gain=decided.gain,
        types=_part_table("type", decided.by_type, type_margin),
        segment=sample.segment,
        segments=segments if sample.segment else None,
        periods=_period_table(sample),
        fixed=fixed_names,
        broken=broken_names,
        mistakes_fixed=fixed.counts.total(),
        mistakes_broken=broken.counts.total(),
        labels_needed=needed,
        labels_if_gain_holds=if_gain_holds,
        left_out_as_training=sample.left_out_as_training,
        coverage=sample.coverage,
        notes=[*notes, *_notes(sample, decided)],
    )


def _check_margin(flag: str, margin: float) -> None:
    if not 0 <= margin <= 100:
        cause = f"{flag} must be a number of F1 points from 0 to 100, not {margin}"
        raise TempnerError(cause, remedy=f"Give one like {flag} 2.")


def _check_either_works(gain: Gain) -> None:
    """Two taggers that fail alike are equal, and must not pass for it."""
    if not (gain["new_f1"] or gain["old_f1"]):
        raise TempnerError(
            f"neither tagger finds any of the {gain['entities']:,} labelled entities",
            remedy="See what each gives with `tempner tag`, and pair their types with --map.",
        )


def _part_table(heading: str, gains: Mapping[str, Gain], type_margin: float) -> pd.DataFrame:
    over_margin = [decision.loses_more_than(type_margin, gain) for gain in gains.values()]
    return gain_table(heading, gains).assign(over_margin=over_margin)


def _period_table(sample: Sample) -> pd.DataFrame:
    dated = {name: part for name, part in sample.periods.items() if name != ALL}
    gains = {name: counts.gain() for name, counts in paired_counts(sample, dated).items()}
    return gain_table("period", gains).drop(columns="verdict")


def _notes(sample: Sample, decided: decision.Decision) -> list[Note]:
    notes = []
    if sample.training_text_unknown:
        text = (
            f"The training text of {' and '.join(sample.training_text_unknown)} is not known. "
            "If these labels have any of it, the gain is wrong: name it with --trained-on."
        )
        notes.append(Note("training_text_unknown", text))
    if sample.is_one_tagger:
        notes.append(Note("same_tagger", "The new tagger is the old one, so nothing would change."))
    elif sample.taggers_agree:
        text = "The two taggers give the same entities on every document. Are they one model?"
        notes.append(Note("same_predictions", text))
    for kind, gain in decided.by_type.items():
        if gain["old_f1"] and not gain["new_f1"]:
            text = (
                f"The new tagger finds none of the {gain['entities']:,} labelled {kind}, "
                f"on which the old one has an F1 of {gain['old_f1']:.1f}."
            )
            notes.append(Note("type_lost", text))
    return notes
