"""A document's gold entities beside a tagger's, aligned once, and the counts that they give."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from tempner.core.document import Document
from tempner.core.tags import Span
from tempner.corpus.notes import Notes
from tempner.predictions.alignment import fitted_spans, touched_tokens
from tempner.predictions.counts import Counts
from tempner.predictions.shape import Prediction, ScoredSpan
from tempner.predictions.types import only_types, with_types


@dataclass(frozen=True)
class Example:
    document: Document
    """With the gold tags of the types that are scored."""
    prediction: Prediction
    """What the tagger said of those types, in characters."""
    predicted: list[Span]
    """The same on the document's tokens."""
    original: str | None = None
    """The source document that this one copies, where copies were looked for."""

    @classmethod
    def align(
        cls,
        document: Document,
        prediction: Prediction,
        types: Collection[str] | None = None,
        misfits: Notes | None = None,
    ) -> "Example":
        """Return the example for these types, or for all. Spans that fit badly go to `misfits`."""
        if types is not None:
            # Before aligning, so that a span which is not scored takes no tokens from one that is.
            document, prediction = with_types(document, types), only_types(prediction, types)
        if misfits is None:
            misfits = Notes()
        return cls(document, prediction, fitted_spans(prediction, document, misfits))

    @property
    def unit(self) -> str:
        """Return what it shares with the examples that go right or wrong together with it.

        Those are the sentences of its source document, and the copies of that document.
        """
        return self.document.group if self.original is None else self.original

    @cached_property
    def gold(self) -> list[Span]:
        """Return the labelled entities."""
        return self.document.spans

    @cached_property
    def counts(self) -> Counts:
        """Return the correct, predicted and gold entities of all types together."""
        return Counts.of(self.gold, self.predicted)

    def counts_by_type(self) -> dict[str, Counts]:
        """Return the counts of each type that either side has here. They add up to `counts`."""
        gold: dict[str, list[Span]] = defaultdict(list)
        predicted: dict[str, list[Span]] = defaultdict(list)
        for span in self.gold:
            gold[span.type].append(span)
        for span in self.predicted:
            predicted[span.type].append(span)
        return {kind: Counts.of(gold[kind], predicted[kind]) for kind in {*gold, *predicted}}

    def are_right(self, spans: Sequence[ScoredSpan]) -> list[bool]:
        """Return whether each span, chosen or merely a candidate, has a gold entity's tokens."""
        gold = set(self.gold)
        return [span in gold for span in touched_tokens(spans, self.document)]
