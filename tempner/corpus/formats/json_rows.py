"""JSON Lines, JSON arrays and tables of documents, as objects with line numbers."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from tempner.core.errors import TempnerError
from tempner.core.limits import DEEPEST_NESTING
from tempner.corpus.formats import document_tables
from tempner.corpus.formats.fields import Fields
from tempner.corpus.inputs import InputFile
from tempner.corpus.notes import quoted
from tempner.corpus.records import InvalidDocument, Record

Row = dict[str, Any]

_OPENING = re.compile(r'\s*(?:\[\s*\]\s*$|\[{3}|(?:\[\s*)?\{\s*["\'}][^\t\n])')
# spaCy's training pairs: `["text", {"entities": […]}]`.
_PAIR = re.compile(r'\s*(?P<array>\[\s*)?\[\s*"(?:[^"\\]|\\.)*+"\s*,\s*\{')
_SAMPLED_ROWS = 50
_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"\s*,?\s*")
_WRAPPERS = ("data", "rows", "documents", "examples", "items", "records", "tasks")


class _Fault(ValueError):
    """Valid JSON that tempner does not take."""


def is_json(file: InputFile) -> bool:
    return bool(_OPENING.match(file.text) or _PAIR.match(file.text))


def has_rows(file: InputFile) -> bool:
    return is_json(file) or bool(sample(file))


def sample(file: InputFile) -> list[Fields]:
    """What detection looks at."""
    if file.sample is None:
        file.sample = []
        with suppress(TempnerError):  # Reading it will say what is wrong.
            file.sample += (row for _, row in islice(rows(file, counted=False), _SAMPLED_ROWS))
    return [Fields(row, file.reading.options) for row in file.sample]


def first_row(file: InputFile) -> Fields:
    return next(iter(sample(file)), Fields({}, file.reading.options))


def records(
    file: InputFile, convert: Callable[[Fields, str], Iterable[Record]]
) -> Iterator[Record]:
    for origin, row in rows(file):
        fields = Fields(row, file.reading.options)
        if why := fields.unreviewed():
            file.reading.notes.add(f"{why} left out", origin)
            continue
        try:
            yield from list(convert(fields, origin))
        except InvalidDocument as fault:
            file.reading.refuse_or_skip(fault, origin, fields.words(), fields.labels())


def rows(file: InputFile, *, counted: bool = True) -> Iterator[tuple[str, Row]]:
    if not is_json(file):
        yield from document_tables.rows(file, counted=counted)
        return
    for origin, value in values(file, counted=counted):
        for row in _unwrapped(value):
            if isinstance(row, dict):
                yield origin, row
            elif _is_pair(row):
                yield origin, {"text": row[0], **row[1]}
            elif counted:
                file.reading.invalid(f"{quoted(row)} is not a JSON object", origin)


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and list(map(type, value)) == [str, dict]


def values(file: InputFile, *, counted: bool = True) -> Iterator[tuple[str, Any]]:
    """The items of an array, or else the values that follow each other in the file."""
    text, decoder = file.text, json.JSONDecoder(object_pairs_hook=_without_repeated_keys)
    at = _skip(_SPACE, text, 0)
    pair = _PAIR.match(text)
    if in_array := text.startswith("[", at) and not (pair and not pair["array"]):
        at = _skip(_SPACE, text, at + 1)
    line, counted_to, line_end = 1, 0, -1
    while at < len(text) and not (in_array and text[at] == "]"):
        line, counted_to = line + text.count("\n", counted_to, at), at
        if opens_line := not in_array and at > line_end:
            line_end = found if (found := text.find("\n", at)) >= 0 else len(text)
            file.check_length(line_end - at, line)
        try:
            value, end = _decode(decoder, text, at, line_end if opens_line else None)
        except (ValueError, RecursionError) as error:
            cause, below = _explain(error)
            if in_array or not text[at:line_end].rstrip("{ \t"):
                where = file.at(below or line)
                raise TempnerError(cause, where=where, remedy="Correct the file.") from None
            if counted or not file.reading.options.skip_invalid:
                file.reading.invalid(cause, file.at(line))
            end = line_end
        else:
            file.check_length(end - at, line)
            yield file.at(line), value
        at = _skip(_SEPARATOR, text, end)
    if in_array and (rest := text[at:].strip()) != "]":
        fault = f"is followed by {quoted(rest[1:].strip())}" if rest else "is cut off"
        where = file.at(text.count("\n", 0, at) + 1)
        raise TempnerError(f"the JSON array {fault}", where=where, remedy="Export the file again.")


def _decode(decoder: json.JSONDecoder, text: str, at: int, line_end: int | None) -> tuple[Any, int]:
    # A line is tried alone, as placing a fault in the whole text would make many faults quadratic.
    if line_end is None:
        value, end = decoder.raw_decode(text, at)
    else:
        try:
            value, length = decoder.raw_decode(text[at:line_end])
            end = at + length
        except json.JSONDecodeError as error:
            if error.pos < len(error.doc.rstrip()):
                raise
            value, end = decoder.raw_decode(text, at)
    if text.count("[", at, end) + text.count("{", at, end) > DEEPEST_NESTING:
        _check_depth(value)
    return value, end


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(DEEPEST_NESTING):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [v for items in inner if isinstance(items, Iterable) for v in items if _nests(v)]
    if level:
        raise RecursionError


def _nests(value: object) -> bool:
    return isinstance(value, dict | list)


def _explain(error: Exception) -> tuple[str, int | None]:
    if isinstance(error, RecursionError):
        return f"the JSON is nested deeper than the limit of {DEEPEST_NESTING} levels", None
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[max(error.pos - 20, 0) : error.pos + 20]
        return f"is not valid JSON near {quoted(near)} ({error.msg})", error.lineno
    return str(error) if isinstance(error, _Fault) else "a number has thousands of digits", None


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> Row:
    row = dict(pairs)
    for key, value in pairs if len(row) < len(pairs) else ():
        if row[key] is not value and row[key] != value:
            raise _Fault(f"the key {quoted(key)} has two values")
    return row


def _unwrapped(value: Any) -> list[Any]:
    """Some exports put their rows under a key, as in `{"data": [...]}`."""
    if isinstance(value, dict) and "text" not in value and "tokens" not in value:
        for key in _WRAPPERS:
            if isinstance(inner := value.get(key), list) and all(map(_nests, inner)):
                return inner
        if isinstance(inner := value.get("annotations"), list) and any(map(_is_pair, inner)):
            return inner
    return [value]


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at
