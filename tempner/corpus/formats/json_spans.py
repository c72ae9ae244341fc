"""A span in any of the shapes that annotation tools write."""

from typing import Any

from tempner.corpus.formats.fields import plain_name
from tempner.corpus.formats.label_maps import LabelMap
from tempner.corpus.notes import quoted
from tempner.corpus.records import InvalidDocument, TextSpan

SPAN_KEYS = (
    ("start", "start_offset", "start_char", "begin"),
    ("end", "end_offset", "end_char"),
    ("label", "labels", "type", "tag", "entity_group", "entity"),
)


def text_span(given: Any, labels: LabelMap) -> TextSpan:
    parts, surface = given, None
    if isinstance(given, dict):
        named = {plain_name(key): value for key, value in given.items()}
        parts = [next((named[key] for key in keys if key in named), None) for keys in SPAN_KEYS]
        surface = named.get("text")
    if not isinstance(parts, list) or len(parts) != 3 or None in parts:
        raise InvalidDocument(f"the span {quoted(given)} is not a start, an end and a type")
    start, end, label = parts
    if isinstance(label, list):
        if len(label) != 1:
            raise InvalidDocument(f"a span has the types {quoted(label)}, and must have one")
        label = label[0]
    if not any(map(str.isalpha, name := labels.name(label))) or name.strip() == "O":
        raise InvalidDocument(f"the span {quoted(given)} has no entity type")
    return TextSpan(_offset(start), _offset(end), name, surface if type(surface) is str else None)


def listed(value: Any, what: str) -> list[Any]:
    if value is not None and not isinstance(value, list):
        raise InvalidDocument(f"the {what} {quoted(value)} are not a list")
    return value or []


def _offset(value: object) -> int:
    if type(value) is int:
        return value
    if (digits := str(value).strip().removesuffix(".0")).isdecimal() and len(digits) < 20:
        return int(digits)
    raise InvalidDocument(f"the offset {quoted(value)} is not a whole number")
