"""Spans from code that is not ours, checked against their text."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from tempner.core.errors import TempnerError
from tempner.corpus.formats.json_spans import SPAN_KEYS
from tempner.corpus.notes import quoted
from tempner.corpus.records import tidy_type
from tempner.predictions.shape import Prediction, ScoredSpan

_KEYS = (
    ("start_char", *SPAN_KEYS[0]),
    ("end_char", *SPAN_KEYS[1]),
    ("label_", *SPAN_KEYS[2]),
    ("confidence", "score"),
)


def checked_prediction(spans: object, text: str, where: str) -> Prediction:
    """Each span is `(start, end, type)`, or a mapping or an object with such names."""
    if not isinstance(spans, Iterable) or isinstance(spans, str | Mapping):
        raise TempnerError(f"gave {quoted(spans)}, not a list of entities", where=where)
    found = (_checked(span, text, where) for span in spans)
    return Prediction(tuple(sorted(found, key=lambda span: span[:3])))


def _checked(span: Any, text: str, where: str) -> ScoredSpan:
    def value(key: str) -> Any:
        return span.get(key) if isinstance(span, Mapping) else getattr(span, key, None)

    if isinstance(span, list | tuple):
        start, end, kind, score = [*span, *[None] * 4][:4]
    else:
        start, end, kind, score = (
            next((v for v in map(value, keys) if v is not None), None) for keys in _KEYS
        )
    typed = isinstance(kind, str) and kind.strip()
    if not (isinstance(start, Integral) and isinstance(end, Integral) and typed):
        raise TempnerError(f"gave {quoted(span)}, not a start, an end and a type", where=where)
    if not 0 <= int(start) < int(end) <= len(text):
        raise TempnerError(
            f"gave the span {start}–{end}, outside its text of {len(text):,} characters, "
            f"{quoted(text)}",
            where=where,
            remedy="Offsets count code points from 0, and the end is not included.",
        )
    known = float(score) if isinstance(score, Real) else None
    return ScoredSpan(int(start), int(end), tidy_type(str(kind)), known)
