"""The items of a JSON array, or the values that follow each other in a file, as they arrive."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tempner.core.encodings import has_bad_bytes
from tempner.core.errors import TempnerError
from tempner.core.limits import DEEPEST_NESTING, LONGEST_LINE
from tempner.corpus.inputs import BLOCK, TextBuffer
from tempner.corpus.notes import quoted
from tempner.corpus.rows.field_names import names_for
from tempner.corpus.rows.row import BAD_BYTES, Row, Values

_OPENING = re.compile(r'\s*(?:\[\s*\]\s*$|\[{3}|(?:\[\s*)?\{\s*["\'}][^\t\n])')
# spaCy's training pairs: `["text", {"entities": […]}]`.
_PAIR = re.compile(r'\s*(?P<array>\[\s*)?\[\s*"(?:[^"\\]|\\.)*+"\s*,\s*\{')
_ARRAY = re.compile(r"\s*\[")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
# Files joined end to end have a byte-order mark at each joint.
_BETWEEN_VALUES = re.compile(r"(?:[^\S\n]|[,\ufeff])*")
_LONGEST_LITERAL = len(r"\ud83c\udf89")
_WRAPPERS = ("data", "rows", "documents", "examples", "items", "records", "tasks")


class _Refused(ValueError):
    """Valid JSON that tempner does not take."""


@dataclass(slots=True)
class JsonValue:
    origin: str
    value: Any


def opens_json(start: str) -> bool:
    """Return whether a text that starts like this is JSON."""
    return bool(_OPENING.match(start) or _PAIR.match(start))


def opens_array(start: str) -> bool:
    """Return whether a text that starts like this is one array of rows."""
    pair = _PAIR.match(start)
    return bool(pair["array"]) if pair else bool(_ARRAY.match(start))


def json_rows(buffer: TextBuffer) -> Iterator[Row]:
    """Yield a row for each object, and for each line that is blank or broken."""
    text_names = {*names_for("text", buffer.file.reading.options), "text", "tokens"} - {"data"}
    for found in json_values(buffer):
        if isinstance(found, Row):
            yield found
            continue
        if isinstance(found.value, dict) and not text_names.isdisjoint(found.value):
            yield Row(found.origin, found.value)
            continue
        for value in _unwrapped(found.value):
            if isinstance(value, dict):
                yield Row(found.origin, value)
            elif _is_pair(value):
                yield Row(found.origin, {"text": value[0], **value[1]})
            else:
                cause = f"{quoted(value)} is not a JSON object"
                yield Row(found.origin, state="broken", cause=cause)


def json_values(buffer: TextBuffer) -> Iterator[JsonValue | Row]:
    """Yield each value, or a row that says why a line has none. The start must have arrived."""
    return _items(buffer) if opens_array(buffer.text) else _successive_values(buffer)


def _items(buffer: TextBuffer) -> Iterator[JsonValue]:
    buffer.move_to(buffer.text.index("[") + 1)
    while (character := _next_character(buffer, _BETWEEN_ITEMS)) not in ("]", ""):
        origin = buffer.file.at(buffer.line)
        try:
            value = _take_value(buffer)
        except (ValueError, RecursionError) as error:
            raise _broken_file(buffer, error) from None
        yield JsonValue(origin, value)
    where, fault = buffer.file.at(buffer.line), "is cut off"
    if character:
        buffer.move_to(buffer.at + 1)
        if not _next_character(buffer, _BETWEEN_ITEMS):
            return
        fault = f"is followed by {quoted(buffer.text[buffer.at :].strip())}"
    raise TempnerError(f"the JSON array {fault}", where=where, remedy="Export the file again.")


def _successive_values(buffer: TextBuffer) -> Iterator[JsonValue | Row]:
    last_used_line = 0
    while character := _next_character(buffer, _BETWEEN_VALUES):
        origin = buffer.file.at(buffer.line)
        if character == "\n":
            is_blank = buffer.line > last_used_line
            buffer.move_to(buffer.at + 1)
            if is_blank:
                yield Row(origin, state="blank")
            continue
        try:
            value = _take_value(buffer)
        except (ValueError, RecursionError) as error:
            refusal = _broken_file(buffer, error)
            _, line = next(buffer.lines())
            if line.strip() == "{":  # It is spread over lines, so no line can be left out alone.
                raise refusal from None
            yield Row(origin, state="broken", cause=refusal.cause)
            continue
        last_used_line = buffer.line
        if not buffer.text.startswith("\n", buffer.at):
            buffer.move_to(_end_of(_BETWEEN_VALUES, buffer))
        following = buffer.text[buffer.at : buffer.at + 1]
        if following == "\n":
            # It goes with its line, so that the buffer shows when nothing more is at hand.
            buffer.move_to(buffer.at + 1)
        if following in ("", "\n", "{", "["):
            yield JsonValue(origin, value)
        else:  # In a line that has lost its start, the value is only a piece of a row.
            _, rest = next(buffer.lines())
            cause = f"is not valid JSON near {quoted(rest)} (Extra data)"
            yield Row(origin, state="broken", cause=cause)


def _next_character(buffer: TextBuffer, skipped: re.Pattern[str]) -> str:
    """Move past `skipped` and return the character there, or nothing at the end of the file."""
    if buffer.text.startswith("{", buffer.at):
        return "{"
    while True:
        buffer.move_to(_end_of(skipped, buffer))
        if buffer.at < len(buffer.text):
            return buffer.text[buffer.at]
        if not buffer.read_more():
            return ""


def _end_of(pattern: re.Pattern[str], buffer: TextBuffer) -> int:
    match = pattern.match(buffer.text, buffer.at)
    return match.end() if match else buffer.at


def _take_value(buffer: TextBuffer) -> Any:
    while True:
        try:
            value, end = _DECODER.raw_decode(buffer.text, buffer.at)
        except json.JSONDecodeError as error:
            if not (_may_go_on(error) and _read_on(buffer)):
                raise
            continue
        # A number at the end of a block may have more digits in the next.
        is_open = len(buffer.text) - end < _LONGEST_LITERAL and isinstance(value, int | float)
        if not is_open or buffer.has_whole_line or not _read_on(buffer):
            break
    source = buffer.text[buffer.at : end]
    if len(source) > LONGEST_LINE:
        buffer.file.check_length(len(source), buffer.line)
    if (
        len(source) > 2 * DEEPEST_NESTING
        and source.count("[") + source.count("{") > DEEPEST_NESTING
    ):
        _check_depth(value)
    if buffer.file.reading.options.skip_invalid and has_bad_bytes(source):
        raise _Refused(BAD_BYTES)
    buffer.move_to(end)
    return value


def _may_go_on(error: json.JSONDecodeError) -> bool:
    """Return whether the fault could be only that the rest has not arrived."""
    if error.pos == len(error.doc):
        return True
    if error.doc.find("\n", error.pos) >= 0:  # No string or literal runs over a line's end.
        return False
    near_the_end = len(error.doc) - error.pos <= _LONGEST_LITERAL
    return near_the_end or error.msg.startswith("Unterminated string")


def _read_on(buffer: TextBuffer) -> bool:
    """A long value is parsed again from its start, so each try gets twice as much of it."""
    waiting = len(buffer.text) - buffer.at
    buffer.file.check_length(waiting, buffer.line)
    if not buffer.read_more():
        return False
    while waiting > BLOCK and len(buffer.text) < 2 * waiting and not buffer.text.endswith("\n"):
        if not buffer.read_more():
            break
    return True


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(DEEPEST_NESTING):
        inner: list[object] = []
        for item in level:
            if isinstance(item, dict | list):
                inner += item.values() if isinstance(item, dict) else item
        level = [item for item in inner if isinstance(item, dict | list)]
        if not level:
            return
    raise RecursionError


def _broken_file(buffer: TextBuffer, error: Exception) -> TempnerError:
    line = buffer.line
    if isinstance(error, RecursionError):
        cause = f"the JSON is nested deeper than the limit of {DEEPEST_NESTING} levels"
    elif isinstance(error, json.JSONDecodeError):
        near = error.doc[max(error.pos - 20, buffer.at) : error.pos + 20]
        cause = f"is not valid JSON near {quoted(near)} ({error.msg})"
        line += error.doc.count("\n", buffer.at, error.pos)
    elif isinstance(error, _Refused):
        cause = str(error)
    else:
        cause = "a number has thousands of digits"
    return TempnerError(cause, where=buffer.file.at(line), remedy="Correct the file.")


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> Values:
    values = dict(pairs)
    if len(values) < len(pairs):
        for key, value in pairs:
            if values[key] is not value and values[key] != value:
                raise _Refused(f"the key {quoted(key)} has two values")
    return values


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeated_keys)


def _unwrapped(value: Any) -> list[Any]:
    """Some exports put their rows under a key, as in `{"data": [...]}`."""
    if not isinstance(value, dict):
        return [value]
    for key in _WRAPPERS:
        inner = value.get(key)
        if isinstance(inner, list) and all(isinstance(item, dict | list) for item in inner):
            return inner
    results = value.get("results")
    if isinstance(results, dict) and "documents" in results:  # A whole answer of Azure's.
        return _unwrapped(results)
    inner = value.get("annotations")
    if isinstance(inner, list) and any(map(_is_pair, inner)):
        return inner
    return [value]


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and list(map(type, value)) == [str, dict]
