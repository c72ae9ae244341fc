"""What models get wrong: the kinds of error, and the new names that they miss most."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from tempner.core.document import Document
from tempner.core.tags import Span
from tempner.predictions.alignment import Predictions
from tempner.text.whole import with_text

OUTCOMES = ("correct", "wrong_type", "wrong_boundary", "missed", "spurious")
_CONTEXT_TOKENS = 8


class MissedName(NamedTuple):
    name: str
    type: str
    mentions: int
    missed: float
    """The mean over seeds of the mentions that were not found with the right span and type."""
    context: str


def outcomes(gold: Sequence[Span], predicted: Sequence[Span]) -> Counter[str]:
    """Return each gold entity's outcome, counted. A prediction that touches none is spurious."""
    exact, extents = set(predicted), {(span.start, span.end) for span in predicted}
    predicted_tokens = _tokens_of(predicted)
    counts: Counter[str] = Counter()
    for span in gold:
        if span in exact:
            counts["correct"] += 1
        elif (span.start, span.end) in extents:
            counts["wrong_type"] += 1
        elif _touches(span, predicted_tokens):
            counts["wrong_boundary"] += 1
        else:
            counts["missed"] += 1
    counts["spurious"] = len(spurious_spans(gold, predicted))
    return counts


def spurious_spans(gold: Sequence[Span], predicted: Sequence[Span]) -> list[Span]:
    """Return the predictions that touch no gold entity."""
    gold_tokens = _tokens_of(gold)
    return [span for span in predicted if not _touches(span, gold_tokens)]


def _tokens_of(spans: Iterable[Span]) -> set[int]:
    return {token for span in spans for token in range(span.start, span.end)}


def _touches(span: Span, tokens: Set[int]) -> bool:
    return not tokens.isdisjoint(range(span.start, span.end))


def mean_outcomes(documents: Sequence[Document], seeds: Sequence[Predictions]) -> dict[str, float]:
    """Return how often each outcome occurs in these documents, as the mean over seeds."""
    total: Counter[str] = Counter()
    for document, *predictions in zip(documents, *seeds, strict=True):
        gold = document.spans
        for predicted in predictions:
            total.update(outcomes(gold, predicted))
    return {name: total[name] / len(seeds) for name in OUTCOMES}


def missed_names(
    documents: Sequence[Document], seeds: Sequence[Predictions], known: Set[str]
) -> list[MissedName]:
    """Return the names outside `known`, the most missed first, each where it was first missed."""
    mentions: Counter[tuple[str, str]] = Counter()
    misses: Counter[tuple[str, str]] = Counter()
    contexts: dict[tuple[str, str], str] = {}
    for document, *predictions in zip(documents, *seeds, strict=True):
        found_by_seed = [set(predicted) for predicted in predictions]
        for span in document.spans:
            name = document.surface(span)
            key = name, span.type
            mentions[key] += 1
            missed = sum(span not in found for found in found_by_seed)
            if missed and name not in known:
                misses[key] += missed
                if key not in contexts:
                    contexts[key] = in_context(document, span)
    return [
        MissedName(*key, mentions[key], misses[key] / len(seeds), contexts[key])
        for key in sorted(misses, key=lambda key: (-misses[key], key))
    ]


def in_context(document: Document, span: Span) -> str:
    """Return the span's name in square brackets, with a few tokens of its text on each side."""
    document = with_text(document)
    text, starts, ends = document.whole_text, document.starts, document.ends
    first = max(span.start - _CONTEXT_TOKENS, 0)
    last = min(span.end + _CONTEXT_TOKENS, len(document.tokens)) - 1
    before = text[starts[first] : starts[span.start]]
    after = text[ends[span.end - 1] : ends[last]]
    if first > 0:
        before = f"… {before}"
    if last < len(document.tokens) - 1:
        after = f"{after} …"
    return " ".join(f"{before}[{document.surface(span)}]{after}".split())
