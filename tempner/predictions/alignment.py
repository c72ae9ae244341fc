"""A tagger's character spans, on the tokens that the gold labels are on."""

from bisect import bisect_left, bisect_right

from tempner.core.document import Document
from tempner.core.tags import Span
from tempner.predictions.shape import Prediction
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
