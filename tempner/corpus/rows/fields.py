"""Finding a document's id, date and the rest in a row, at any depth."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

from tempner.core.document import Chosen
from tempner.corpus.notes import quoted
from tempner.corpus.options import ReadOptions
from tempner.corpus.records import InvalidDocument, Record
from tempner.corpus.rows import stated_dates, tweets
from tempner.corpus.rows.field_names import (
    USUAL_NAMES,
    candidate_names,
    names_and_roles,
    names_by_role,
    nested_name,
    no_such_field,
    plain_name,
    plain_names,
)

MODEL_LABELLED = "model_labelled"
"""Marks the tasks of `tempner select`, with the type and length of each span that they had."""
CONTAINERS = ("meta", "metadata")
"""What these hold counts as the row's own, at a lower rank."""
_ENVELOPES = ("data", "tweet")
_TASK_FIELDS = frozenset({"annotations", "completions", "predictions", "project", "inner_id"})
_ABSENT = object()
_NAMED_BY_USER = attrgetter(*(f"{role}_field" for role in USUAL_NAMES))
_REVIEW_FIELDS = frozenset({"status", "prediction", "predictions", "annotation_id"})
_PRODIGY_FIELDS = frozenset({"answer", "input_hash", "spans"})
_CHOSEN: dict[str, Chosen] = {"doubt": "doubt", "random": "random"}


@lru_cache(maxsize=256)
def _paths(named: tuple[str | None, ...]) -> list[str]:
    return [name for name in named if name and "." in name]


@lru_cache(maxsize=256)
def key_of_text(keys: tuple[str, ...], named: str | None) -> str | None:
    """Return the key of the text in rows with these keys, if no nested field can outrank it."""
    by_name = dict(zip(plain_names(keys), keys, strict=True))
    if not by_name.keys().isdisjoint({*_ENVELOPES, *CONTAINERS, *tweets.FIELDS, *tweets.HOLDERS}):
        return None
    return next((by_name[name] for name in candidate_names("text", named) if name in by_name), None)


def _follow(value: object, path: str) -> object:
    """Return what lies at a path like `posts.0.text`, or `_ABSENT`."""
    for step in path.split("."):
        if isinstance(value, Mapping):
            if step not in value:
                step = next((key for key in value if plain_name(key) == plain_name(step)), step)
            value = value.get(step, _ABSENT)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return _ABSENT
    return value


def _leaves(row: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in row.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def is_blank(value: object) -> bool:
    """Return whether a value is null, NaN or only white space."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_name(value: object) -> str | None:
    """Return an id, a source or an annotator as text."""
    if isinstance(value, str) and value.isascii():
        return value.strip() or None
    if is_blank(value):
        return None
    if isinstance(value, dict):
        return as_name(value.get("id") or value.get("name"))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().encode(errors="replace").decode()


class Fields:
    """A row's values, or a set of comments, by their roles."""

    def __init__(self, row: Mapping[str, Any], options: ReadOptions) -> None:
        self.row, self.options = row, options
        named = _NAMED_BY_USER(options)
        self._names, self._roles = names_and_roles(tuple(row), named)
        self.values: dict[str, Any] = dict(zip(self._names, row.values(), strict=False))
        """By plain name. What an object holds is here too, as `user_name` for `user.name`."""
        if dict in map(type, row.values()) or (any(named) and _paths(named)):
            self._add_nested(_paths(named))
            self._roles = names_by_role(tuple(self.values), named)

    def _add_nested(self, paths: Sequence[str]) -> None:
        for outer, inner in zip(self._names, self.row.values(), strict=True):
            if isinstance(inner, dict):
                self._add(plain_names(tuple(inner), f"{outer}_"), inner)
                if outer in CONTAINERS:
                    self._adopt(inner)
        for path in paths:
            self._add_path(path)

    def _add(self, names: Sequence[str], inner: Mapping[str, Any]) -> None:
        for name, value in zip(names, inner.values(), strict=True):
            self.values.setdefault(name, value)

    def _adopt(self, inner: Mapping[str, Any]) -> None:
        names = plain_names(tuple(inner))
        self._add(names, inner)
        self._names += names

    def _add_path(self, path: str) -> None:
        value = _follow(self.row, path)
        if value is _ABSENT:
            return
        self.values[plain_name(path)] = value
        if path == self.options.text_field:
            # A text's date and id lie beside it.
            holder = _follow(self.row, path.rpartition(".")[0])
            if isinstance(holder, dict):
                self._adopt(holder)

    @classmethod
    def around_text(cls, row: Mapping[str, Any], options: ReadOptions) -> "Fields":
        """Return the fields that describe a row's text, out of any envelope like `data`."""
        for envelope in _ENVELOPES:
            if "text" not in row and isinstance(row.get(envelope), dict):
                # The other fields of Label Studio's task tell of its import, and not of its text.
                is_task = not _TASK_FIELDS.isdisjoint(row)
                outer = {key: row.get(key) for key in ("id", "meta", envelope)} if is_task else row
                return cls({**outer, **row[envelope]}, options)
        return cls(row, options).without_tool_time()

    def get(self, path: str) -> Any:
        """Return the value of a field at any depth, like `commit.record.text`, or None."""
        value = _follow(self.row, path)
        return self.values.get(plain_name(path)) if value is _ABSENT else value

    def without_tool_time(self) -> "Fields":
        """Return the fields but for the time at which Prodigy or Label Studio saved the row."""
        if "created_at" not in self.row and "_timestamp" not in self.row:
            return self
        named, saved = self.options.date_field, None
        if "annotation_id" in self.values and not named:
            saved = "created_at"
        elif not _PRODIGY_FIELDS.isdisjoint(self.values) and named != "_timestamp":
            saved = "_timestamp"
        if saved not in self.row:
            return self
        return Fields({k: v for k, v in self.row.items() if k != saved}, self.options)

    def all(self, role: str) -> list[Any]:
        """Return the values of all fields that may have this role, the likeliest first."""
        return [self.values[name] for name in self._roles[role]]

    def first(self, role: str) -> Any:
        """Return the first value that is not blank. A field that the user named must exist."""
        for name in self._roles[role]:
            if not is_blank(self.values[name]):
                return self.values[name]
        if not self._roles[role] and getattr(self.options, f"{role}_field"):
            raise self.missing(role)
        return None

    def lists(self, role: str) -> list[list[Any]]:
        """Return those values for this role that are lists."""
        return [value for value in self.all(role) if isinstance(value, list)]

    def written_text(self) -> str | None:
        """Return what the text field holds."""
        text = None
        for name in self._roles["text"]:
            if isinstance(self.values[name], str):
                text = self.values[name]
                if text or name != "full_text":  # A table leaves it empty for a short tweet.
                    break
        return text

    def text(self) -> str | None:
        """Return the text. A cut-off tweet is made whole, unless the user named its field."""
        text = self.written_text()
        if text is None or self.options.text_field or self.values.keys().isdisjoint(tweets.FIELDS):
            return text
        return tweets.whole_text(text, self.values)

    def is_cut_off(self) -> bool:
        """Return whether the text field holds only the start of the text."""
        if self.values.keys().isdisjoint(tweets.FIELDS):
            return False
        return self.text() != self.written_text()

    def required_text(self) -> str:
        """Return the text, and raise `InvalidDocument` if there is none."""
        if (text := self.text()) is None:
            raise self.missing("text")
        return text

    def words(self) -> Sequence[object]:
        """Return the tokens, or else the text cut at its spaces."""
        return next(iter(self.lists("tokens")), None) or (self.text() or "").split()

    def labels(self) -> Sequence[object]:
        """Return the tags or spans."""
        return next(iter(self.lists("tags")), [])

    def unreviewed(self) -> str | None:
        """Return what the row is, if no person stands behind its labels."""
        if _REVIEW_FIELDS.isdisjoint(self.values):
            return None
        values, labelled = self.values, bool(self.lists("tags"))
        status = str(values.get("status")).lower()
        if status == "discarded":
            return "discarded row"
        if not labelled and (values.get("prediction") or values.get("predictions")):
            return "row with only a model's predictions"
        untouched = "annotation_id" in values and is_blank(values["annotation_id"])
        if not self.labels() and (untouched or (not labelled and status in ("default", "pending"))):
            return "row that nobody annotated"
        return None

    def missing(self, role: str) -> InvalidDocument:
        """Return the fault of a row that has nothing usable for this role."""
        if found := self.all(role):
            return InvalidDocument(f"{quoted(found[0])} cannot be read as the {role}")
        return no_such_field(role, self.options, dict(_leaves(self.row)))

    def nested_field(self, role: str) -> str | None:
        """Return the path of a field further down that has a usual name for this role."""
        return nested_name(role, dict(_leaves(self.row)))

    def record(self, origin: str) -> Record:
        """Return a record with all but the text and its labels."""
        record, roles, values = Record(origin), self._roles, self.values
        record.id = as_name(self.first("id"))
        stated = self._stated_dates()
        if stated:
            record.date = next(iter(stated.values()))
            record.date_candidates = stated if len(stated) > 1 else None
        else:
            record.date_candidates = self._unusual_dates() or None
        if self.options.source_field:
            self._read_named_source(record)
        elif roles["source"]:
            record.source = _without_markup(as_name(self.first("source")))
        if roles["annotator"] or self.options.annotator_field:
            record.annotator = as_name(self.first("annotator"))
        if "parent" in values:
            record.parent = as_name(values["parent"])
        if "chosen" in values:
            record.chosen = _CHOSEN.get(str(values["chosen"]))
        return record

    def _read_named_source(self, record: Record) -> None:
        found = self.all("source")
        value = found[0] if found else None
        if isinstance(value, list):
            value = ", ".join(sorted(set(filter(None, map(as_name, value)))))
        record.source = _without_markup(as_name(value))
        if not found or (isinstance(value, dict) and record.source is None):
            record.fields_without_source = [path for path, _ in _leaves(self.row)]

    def _stated_dates(self) -> dict[str, object]:
        """Return the dates under usual names, the likeliest first."""
        if self.options.date_field:
            named = self.first("date")
            return {} if named is None else {self.options.date_field: named}
        found = {}
        for name in self._roles["date"]:
            if not is_blank(self.values[name]):
                found[name] = self.values[name]
        if "year" in found:
            year = found.pop("year")
            if month := as_name(self.values.get("month")):
                day = as_name(self.values.get("day"))
                found["year"] = stated_dates.joined(as_name(year) or "", month, day)
            elif all(map(stated_dates.is_no_day, found.values())):
                found["year"] = year
        if len(found) > 1:
            return {k: v for k, v in found.items() if not stated_dates.is_no_day(v)} or found
        return found

    def _unusual_dates(self) -> dict[str, object]:
        if self.options.date_field:
            return {}
        taken = {name for names in self._roles.values() for name in names}
        others = (name for name in self._names if name not in taken)
        return stated_dates.under_unusual_names(self.values, others)


def _without_markup(source: str | None) -> str | None:
    """Twitter's `source` is a link to the app that posted the tweet."""
    return re.sub(r"</?a(?: [^<>]*)?>", "", source) if source else None
