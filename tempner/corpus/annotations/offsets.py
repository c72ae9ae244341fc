"""Span offsets in code points or UTF-16 units, judged from the whole file."""

import re
from collections.abc import Iterable, Sequence

from tempner.core.errors import TempnerError
from tempner.corpus.notes import quoted
from tempner.corpus.records import InvalidDocument, Record, TextSpan

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
# A span that cannot be read at all counts for more than one that misses a word's edge.
_IMPOSSIBLE = 3


def counts_utf16(records: Iterable[Record]) -> bool:
    """Whether UTF-16 units fit the file's word boundaries better than code points do."""
    lead = 0
    unclear = None
    for record in records:
        if record.text is None or not record.spans or not _TWO_UNITS.search(record.text):
            continue
        for span, moved in zip(record.spans, _from_utf16(record.text, record.spans), strict=True):
            if moved != span:
                misfits = _misfit(record.text, span), _misfit(record.text, moved)
                lead += misfits[0] - misfits[1]
                if moved and max(misfits) < _IMPOSSIBLE:
                    unclear = unclear or (record.origin, record.text, span, moved)
    if lead == 0 and unclear:
        origin, text, span, moved = unclear
        raise TempnerError(
            f"the span {span.start}–{span.end} is {quoted(text[span.start : span.end])} in code "
            f"points but {quoted(text[moved.start : moved.end])} in UTF-16 units",
            where=origin,
            remedy="Pass --offsets code-points or --offsets utf-16.",
        )
    return lead > 0


def in_code_points(text: str, spans: Sequence[TextSpan], *, utf16: bool) -> list[TextSpan]:
    """The spans as offsets into `text`. One that does not fit it is refused."""
    checked = []
    for span, moved in zip(spans, _from_utf16(text, spans) if utf16 else spans, strict=True):
        if span.start >= span.end:
            fault = "does not end after its start"
        elif moved is None or moved.start < 0 or moved.end > len(text):
            fault = f"lies outside its text of {len(text)} characters, {quoted(text)}"
        elif not _same_surface(text, moved):
            covered = quoted(text[moved.start : moved.end])
            fault = f"covers {covered}, but the file says {quoted(span.surface)}"
        else:
            checked.append(moved)
            continue
        raise InvalidDocument(f"the span {quoted([span.start, span.end, span.type])} {fault}")
    return checked


def _from_utf16(text: str, spans: Sequence[TextSpan]) -> Sequence[TextSpan | None]:
    """None for a span that leaves the text or cuts a character in two."""
    if not spans or not _TWO_UNITS.search(text):
        return spans
    point_at, unit = {0: 0}, 0
    for point, character in enumerate(text, 1):
        unit += 1 + (character > "\uffff")
        point_at[unit] = point
    return [
        span._replace(start=point_at[span.start], end=point_at[span.end])
        if span.start in point_at and span.end in point_at
        else None
        for span in spans
    ]


def _same_surface(text: str, span: TextSpan) -> bool:
    # Label Studio repeats a line break as a backslash and an n.
    covered = text[span.start : span.end]
    return span.surface is None or covered.split() in (
        span.surface.split(),
        span.surface.replace("\\n", "\n").split(),
    )


def _misfit(text: str, span: TextSpan | None) -> int:
    if span is None or not 0 <= span.start < span.end <= len(text):
        return _IMPOSSIBLE
    if not _same_surface(text, span):
        return _IMPOSSIBLE
    first, last = text[span.start], text[span.end - 1]
    before, after = text[max(span.start - 1, 0) : span.start], text[span.end : span.end + 1]
    starts_word = (first.isalnum() or first in "#@") and not before.isalnum()
    ends_word = (last.isalnum() or last == ".") and not after.isalnum()
    return (not starts_word) + (not ends_word)
