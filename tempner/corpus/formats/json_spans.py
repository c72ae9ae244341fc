"""A span in any of the shapes that annotation tools, libraries and services write."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

from tempner.corpus.formats.label_maps import LabelMap
from tempner.corpus.notes import quoted
from tempner.corpus.records import InvalidDocument, TextSpan
from tempner.corpus.rows.field_names import plain_name

# Each in order of preference, and spelt as `plain_name` spells it.
_STARTS = (
    "start",
    "start_offset",
    "start_char",
    "begin",
    "begin_offset",
    "start_pos",
    "start_position",
    "start_index",
    "char_start",
    "offset",
)
_ENDS = ("end", "end_offset", "end_char", "end_pos", "end_position", "end_index", "char_end")
# A spaCy span's `label` is a number, and its `label_` the name.
_TYPES = (
    "label_",
    "label",
    "labels",
    "type",
    "tag",
    "entity_group",
    "entity_type",
    "entity_label",
    "category",
    "entity",
)
SCORE_FIELDS = ("confidence", "score", "confidence_score", "probability")
# The pipeline's `word` is decoded from pieces, and may differ from the text.
_SURFACES = ("text", "result")
_NAMES = (*_SURFACES, "name", "mention", "word", "span", "value", "entity")


class SpanParts(NamedTuple):
    """What a span states, unchecked. What it does not state is None."""

    start: Any = None
    end: Any = None
    label: Any = None
    score: Any = None
    surface: str | None = None
    """Its own text. In a span without offsets, the name to look for."""


def text_span(given: Any, labels: LabelMap) -> TextSpan:
    """Return an annotated span, which needs offsets and one type."""
    parts = SpanParts()
    if isinstance(given, dict) or (isinstance(given, list) and len(given) == 3):
        parts = span_parts(given)
    if parts.start is None or parts.end is None or parts.label is None:
        raise InvalidDocument(f"the span {quoted(given)} is not a start, an end and a type")
    name = labels.name(parts.label)
    if not any(map(str.isalpha, name)) or name.strip() == "O":
        raise InvalidDocument(f"the span {quoted(given)} has no entity type")
    return TextSpan(as_offset(parts.start), as_offset(parts.end), name, parts.surface)


def span_parts(given: Any, *, in_characters: bool = False) -> SpanParts:
    """Return the parts of a span that is a list, a mapping or a library's object.

    With `in_characters`, `start_char` counts before `start`, which in spaCy counts tokens.
    """
    if isinstance(given, list | tuple) and not _has_named_offsets(given):
        parts = _by_position(list(given))
    else:
        parts = _by_name(_lookup(given), in_characters)
    if isinstance(parts.label, list | tuple):
        if len(parts.label) != 1:
            raise InvalidDocument(f"a span has the types {quoted(parts.label)}, and must have one")
        parts = parts._replace(label=parts.label[0])
    # Flair keeps the score with the label.
    label = None if isinstance(parts.label, str) else _lookup(parts.label)
    if label and label("value") is not None:
        parts = parts._replace(label=label("value"), score=_first(label, SCORE_FIELDS))
    return parts


def listed(value: Any, what: str) -> list[Any]:
    """Return a value that must be a list, or an empty one for None."""
    if value is not None and not isinstance(value, list):
        raise InvalidDocument(f"the {what} {quoted(value)} are not a list")
    return value or []


def as_offset(value: object) -> int:
    """Return an offset as a number, also if it is written `9.0` or in quotes."""
    if type(value) is int:
        return value
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if (digits := str(value).strip().removesuffix(".0")).isdecimal() and len(digits) < 20:
        return int(digits)
    raise InvalidDocument(f"the offset {quoted(value)} is not a whole number")


def _has_named_offsets(given: Any) -> bool:
    """Return whether it is a named tuple whose names say more than their order."""
    return not set(_STARTS).isdisjoint(getattr(given, "_fields", ()))


def _by_position(items: list[Any]) -> SpanParts:
    match items:
        case [int(start), int(end), label]:  # The commonest, and so the first.
            return SpanParts(start, end, label)
        case [str(name), str(label)]:
            return SpanParts(label=label, surface=name)
        case [str(name), str(label), float(score)]:
            return SpanParts(label=label, score=score, surface=name)
        case [str(name), int(start), int(end), str(label)]:
            return SpanParts(start, end, label, surface=name)
        case [str(name), str(label), int(start), int(end)]:
            return SpanParts(start, end, label, surface=name)
        case [start, end, label, str(name)] if any(map(str.isalpha, name)):
            return SpanParts(start, end, label, surface=name)
        case [start, end, label, score, *_]:
            return SpanParts(start, end, label, score)
        case [start, end, label]:
            return SpanParts(start, end, label)
    return SpanParts()


def _by_name(value_of: Callable[[str], Any], in_characters: bool) -> SpanParts:
    # Label Studio keeps the span under `value`, and its score beside that.
    if isinstance(value_of("value"), Mapping):
        inner = _by_name(_lookup(value_of("value")), in_characters)
        return inner if inner.score is not None else inner._replace(score=value_of("score"))
    start, end = _first(value_of, _STARTS), _first(value_of, _ENDS)
    if in_characters and value_of("start_char") is not None:
        start, end = value_of("start_char"), value_of("end_char")
    label = _first(value_of, _TYPES)
    if start is not None and end is None and value_of("length") is not None:
        end = as_offset(start) + as_offset(value_of("length"))
        # Azure's `type`, where it gives one, is a finer one than its `category`.
        label = value_of("category") or label
    surface = _first(value_of, _NAMES if start is None and end is None else _SURFACES)
    # `entity` alone is a type or a name, but not both.
    if not isinstance(surface, str) or _states_only_entity(value_of):
        surface = None
    return SpanParts(start, end, label, _first(value_of, SCORE_FIELDS), surface)


def _states_only_entity(value_of: Callable[[str], Any]) -> bool:
    others = (name for name in (*_TYPES, *_NAMES) if name != "entity")
    return _first(value_of, others) is None


def _lookup(given: Any) -> Callable[[str], Any]:
    if isinstance(given, Mapping):
        return {plain_name(str(key)): value for key, value in given.items()}.get
    return lambda name: getattr(given, name, None)


def _first(value_of: Callable[[str], Any], names: Iterable[str]) -> Any:
    for name in names:
        value = value_of(name)
        if value is not None:
            return value
    return None
