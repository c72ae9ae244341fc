"""What an audit and a gate rest on: the labels that may be scored, with each tagger's answers."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from tempner.audit.examples import open_taggers, tag_labelled
from tempner.audit.learnt import Learnt, TrainedOn, training_corpora
from tempner.core.calendar_units import By, fitting_unit, period_name
from tempner.core.document import Document
from tempner.core.errors import TempnerError
from tempner.core.notes import Note
from tempner.corpus.notes import quoted
from tempner.corpus.options import ReadOptions
from tempner.corpus.reading import Corpus
from tempner.corpus.segments import (
    NO_SEGMENT,
    segment_of,
    segments_among,
    with_segment,
    without_segment,
)
from tempner.corpus.sources import Paths, as_corpus, with_tokeniser_for_corpus
from tempner.predictions.copies import originals_of_copies
from tempner.predictions.example import Example
from tempner.predictions.names import names_in
from tempner.predictions.types import (
    Coverage,
    check_named_types,
    requested_types,
    type_counts,
    types_in,
)
from tempner.taggers.naming import TaggerLike
from tempner.taggers.protocol import BaseTagger
from tempner.taggers.running import Tagging
from tempner.text.whole import Labelled, whole_texts

ALL = "all"
"""The row for all periods together, and the one period of undated labels."""
Parts = dict[str, list[int]]
"""By period or segment, in order, the positions of its texts."""


@dataclass(frozen=True)
class Sample:
    examples: list[list[Example]]
    """By tagger, one for each text. All are on the same types."""
    coverage: Coverage
    notes: list[Note]
    by: By
    segment: str | None
    """The field that makes the segments."""
    known_names: set[str]
    """Those that the training text labels."""
    left_out_as_training: int
    """Source documents, or parts of them."""
    training_text_unknown: list[str]
    """The taggers of whose training text nothing is known."""
    taggers_agree: bool
    """Whether all give the same entities on each of these texts."""
    is_one_tagger: bool
    """Whether two taggers are known to be the same, so that they agree on any text."""

    @property
    def documents(self) -> list[Document]:
        """Return the texts that are scored."""
        return [example.document for example in self.examples[0]]

    @cached_property
    def periods(self) -> Parts:
        """Return the texts of each period. Undated ones are in `ALL`."""
        names = [period_name(d.date, self.by) if d.date else ALL for d in self.documents]
        return _positions_of(names, sorted(set(names)))

    @cached_property
    def segments(self) -> Parts:
        """Return the texts of each segment. Without a field there are none."""
        if self.segment is None:
            return {}
        sources = [document.source for document in self.documents]
        return _positions_of(list(map(segment_of, sources)), segments_among(sources, self.segment))


def _positions_of(names: Sequence[str], order: Sequence[str]) -> Parts:
    parts: Parts = {name: [] for name in order}
    for position, name in enumerate(names):
        parts[name].append(position)
    return parts


def tagged_sample(
    taggers: Sequence[TaggerLike],
    labels: Paths | Corpus,
    *,
    by: By | None,
    mapping: Mapping[str, str],
    types: Collection[str] | None,
    segment: str | None,
    trained_on: TrainedOn | None,
    held_out_only: bool,
    options: ReadOptions,
    tagging: Tagging,
) -> Sample:
    """Return the taggers' answers on the labels.

    With `held_out_only`, all that is known to be training text is left out.
    """
    requested, options = requested_types(types), with_segment(options, segment)
    tagging = replace(tagging, options=without_segment(tagging.options or options))
    options = with_tokeniser_for_corpus(labels, options)
    corpus = as_corpus(labels, options)
    texts, notes = _fair_texts(corpus)
    # What can be refused now is not refused after an hour of tagging.
    if options.source_field:
        _check_segments(corpus, options.source_field)
    gold = type_counts(text.document for text in texts)
    check_named_types(gold, mapping, requested)
    corpora = training_corpora(trained_on, options)
    opened = open_taggers(taggers, gold, mapping, requested, tagging)

    described = {name: tagger.description.trained_on for name, tagger in opened.items()}
    learnt = Learnt(corpora, set().union(*described.values()))
    held_out = learnt.without(texts) if held_out_only else texts
    left_out = _documents_lost(texts, held_out)
    if left_out:
        _check_something_is_left(held_out, requested)
    notes += _notes_on_training(corpora, left_out, texts, held_out)

    tagged = tag_labelled(opened, held_out, mapping, requested, tagging)
    originals = originals_of_copies([example.document for example in tagged.examples[0]])
    if originals:
        text = f"Copies are scored, but narrow no interval. The labels have {len(originals):,}."
        notes.append(Note("copies", text))
    dates = Counter(text.document.date for text in held_out if text.document.date)
    pairs = zip(tagged.examples[0], tagged.examples[-1], strict=True)
    agree = all(first.predicted == last.predicted for first, last in pairs)
    return Sample(
        examples=[_with_originals(side, originals) for side in tagged.examples],
        coverage=tagged.coverage,
        notes=notes + tagged.notes,
        by=by or fitting_unit(dates),
        segment=options.source_field,
        known_names=names_in(learnt.documents),
        left_out_as_training=left_out,
        training_text_unknown=[] if corpora else [name for name in opened if not described[name]],
        taggers_agree=agree,
        is_one_tagger=agree and _is_one_tagger(taggers, list(opened.values())),
    )


def _with_originals(examples: Sequence[Example], originals: Mapping[str, str]) -> list[Example]:
    def marked(example: Example) -> Example:
        original = originals.get(example.document.group)
        return example if original is None else replace(example, original=original)

    return list(map(marked, examples))


def _is_one_tagger(given: Sequence[TaggerLike], opened: Sequence[BaseTagger]) -> bool:
    first, last = opened[0].description, opened[-1].description
    # Two models may well write equal files of predictions for a few texts.
    fingerprint_is_proof = first.fingerprint is not None and first.cacheable
    return given[0] == given[-1] or (fingerprint_is_proof and first.fingerprint == last.fingerprint)


def _fair_texts(corpus: Corpus) -> tuple[list[Labelled], list[Note]]:
    """Return the texts that a score may rest on, and notes on what was left out."""
    notes = corpus.notes.lines()
    fair = [document for document in corpus.documents if document.chosen != "doubt"]
    biased = len(corpus.documents) - len(fair)
    if biased:
        text = f"{biased:,} documents that were chosen for doubt are no sample, and left out."
        notes.append(Note("chosen_for_doubt", text))
    if not types_in(fair):
        raise TempnerError("the labels hold no entities to score a tagger on")
    return whole_texts(fair), notes


def _check_segments(corpus: Corpus, field: str) -> None:
    if field != (corpus.source_field or "source"):
        raise TempnerError(
            f"the corpus was read without the field {quoted(field)}",
            remedy=f"Read it with ReadOptions(source_field={quoted(field)}), or pass its path.",
        )
    if segments_among((document.source for document in corpus.documents), field) == [NO_SEGMENT]:
        raise TempnerError(
            f"no labelled document has a value in the field {quoted(field)}",
            remedy="Name another field, or put the files into folders named like FIELD=VALUE.",
        )


def _documents_lost(texts: Sequence[Labelled], kept: Sequence[Labelled]) -> int:
    kept_ids = {text.document.id for text in kept}
    return len({text.document.group for text in texts if text.document.id not in kept_ids})


def _check_something_is_left(held_out: Sequence[Labelled], requested: Set[str] | None) -> None:
    left = types_in(text.document for text in held_out)
    lost = sorted(set(requested or ()) - left)
    if lost or not left:
        raise TempnerError(
            f"every labelled document with {', '.join(lost) or 'an entity'} is training text, "
            "or a copy of it",
            remedy="Score on labels that no tagger learnt from.",
        )


def _notes_on_training(
    corpora: Sequence[Corpus], left_out: int, texts: Sequence[Labelled], kept: Sequence[Labelled]
) -> list[Note]:
    notes = [
        Note(note.kind, f"In the training text: {note}")
        for corpus in corpora
        for note in corpus.notes.lines()
        if note.kind in ("left_out", "ignored")
    ]
    if left_out:
        documents = len({text.document.group for text in texts})
        text = (
            f"{left_out:,} of the {documents:,} labelled documents are training text or copies "
            "of it, and are left out."
        )
        notes.append(Note("training_text_left_out", text))
    lost_types = types_in(t.document for t in texts) - types_in(t.document for t in kept)
    if lost_types:
        text = f"Only training text has {', '.join(sorted(lost_types))}, left out of the scores."
        notes.append(Note("types_left_out", text))
    return notes
