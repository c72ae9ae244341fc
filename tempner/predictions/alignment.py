"""A tagger's character spans, on the tokens that the gold labels are on."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from tempner.core.document import Document
from tempner.core.tags import Span
from tempner.corpus.annotations.alignment import align, without_usernames
from tempner.corpus.notes import Notes
from tempner.corpus.records import TextSpan
from tempner.predictions.shape import Prediction, ScoredSpan
from tempner.text.passages import passage_of


def token_spans(prediction: Prediction, document: Document) -> list[Span]:
    """Each span covers the tokens that it touches."""
    if not prediction.spans:
        return []
    tokens = passage_of(document).tokens or ()
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    return [
        Span(bisect_right(ends, span.start), bisect_left(starts, span.end), span.type)
        for span in prediction.spans
    ]


def fitted_spans(prediction: Prediction, document: Document, notes: Notes) -> list[Span]:
    """For a tagger that cut the text itself, by the rule that a corpus's own spans follow."""
    passage, origin = passage_of(document), document.origin or document.id
    spans = (TextSpan(*span[:3]) for span in prediction.spans)
    aligned = align(passage.text, passage.tokens or (), spans, notes, origin)
    return without_usernames(document.tokens, aligned, notes, origin)


def character_spans(spans: Iterable[Span], document: Document) -> Prediction:
    at = passage_of(document).tokens or ()
    return Prediction(tuple(ScoredSpan(at[a].start, at[b - 1].end, kind) for a, b, kind in spans))
