"""What a folder holds of the Temporal Twitter Corpus, told apart by shape.

The names of the files and fields in the Zenodo archive are unconfirmed, so none is relied on.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tempner.core.document import Split
from tempner.corpus.annotations.date_forms import date_of_tweet
from tempner.corpus.annotations.file_names import date_in_name
from tempner.corpus.annotations.schemes import split_tag
from tempner.corpus.datasets.split_names import split_named
from tempner.corpus.formats import conll, json_rows
from tempner.corpus.inputs import InputFile
from tempner.corpus.records import Record
from tempner.corpus.rows.field_names import USUAL_NAMES
from tempner.corpus.rows.fields import Fields, as_name
from tempner.corpus.rows.row import Values

TEST_YEAR = "2019"
_API_ENVELOPE = ("includes", "errors", "meta")


@dataclass
class TtcFiles:
    full_copy: dict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    """By year: tokens and tags, usually without ids."""
    labels: dict[str, Record] = field(default_factory=dict)
    """By tweet id: tags, with the year as their date."""
    texts: dict[str, str] = field(default_factory=dict)
    splits: dict[str, Split] = field(default_factory=dict)

    def add(self, file: InputFile) -> None:
        """Take whatever labels, tweets and splits a file holds."""
        year = _year_of(date_in_name(file.name))
        split = split_named(file.name)
        found = False
        if file.text.lstrip()[:1] in ("{", "[") and not _is_conll(file):
            for origin, value in json_rows.values(file):
                found |= self._add_json(value, origin, year, split, file)
        elif split and _lists_tweet_ids(file):
            found = self._add_json(file.text.split(), file.name, year, split, file)
        elif (year or split in ("validation", "test")) and conll.recognises(file):
            for record in conll.read(file):
                record.split, found = split, True
                self.full_copy[year or TEST_YEAR].append(record)
        if not found:
            file.reading.notes.add(
                "file without labels, tweets or splits ignored", file.name, kind="ignored"
            )

    def _add_json(
        self, value: Any, origin: str, year: str, split: Split | None, file: InputFile
    ) -> bool:
        found = False
        for tweet_id, entry, key_split in _entries(value, file, split):
            found = True
            if key_split:
                self.splits[tweet_id] = key_split
            fields = Fields(entry, file.reading.options)
            text = _full_text(fields)
            if text and text != tweet_id:
                self.texts[tweet_id] = text
            if tags := _tags(fields):
                posted = _year_of(date_of_tweet(tweet_id))
                tokens = next((v for v in fields.all("tokens") if _is_words(v) and v != tags), ())
                record = Record(origin, tweet_id, year or posted, tokens=tokens, tags=tags)
                self.labels.setdefault(tweet_id, record)
        return found


def _year_of(date: str | None) -> str:
    return date[:4] if date else ""


def _lists_tweet_ids(file: InputFile) -> bool:
    words = file.text.split()
    return bool(words) and all(map(date_of_tweet, words))


def _is_conll(file: InputFile) -> bool:
    return file.name.removesuffix(".gz").endswith(".conll")


def _entries(
    value: Any, file: InputFile, split: Split | None
) -> Iterator[tuple[str, Values, Split | None]]:
    """Yield each tweet id in a JSON value, what is stored with it, and the split it is under."""
    if isinstance(value, list):
        for item in value:
            yield from _entries(item, file, split)
    elif not isinstance(value, dict):
        if tweet_id := _tweet_id(value):
            yield tweet_id, {}, split
    elif tweet_id := _id_in(value, file):
        yield tweet_id, value, split
    else:
        for key, inner in value.items():
            if _tweet_id(key):
                tags_key = file.reading.options.tags_field or "tags"
                yield key, inner if isinstance(inner, dict) else {tags_key: inner}, split
            elif key not in _API_ENVELOPE:
                yield from _entries(inner, file, split_named(key) or split)


def _tweet_id(value: object) -> str | None:
    """Return a value that is a tweet's id. A float has lost digits, and would name another."""
    name = as_name(value) if isinstance(value, str | int) else None
    return name if date_of_tweet(name) else None


def _id_in(row: Values, file: InputFile) -> str | None:
    fields = Fields(row, file.reading.options)
    named = [*fields.all("id"), *(fields.values.get(name) for name in USUAL_NAMES["id"])]
    return next(filter(None, map(_tweet_id, [*named, *row.values()])), None)


def _full_text(fields: Fields) -> str | None:
    """Return a tweet's whole text. API v1 and v2 both keep a cut-off one beside it."""
    for name in ("extended_tweet_full_text", "note_tweet_text", "full_text"):
        text = fields.values.get(name)
        if isinstance(text, str):
            return text
    return fields.text()


def _is_words(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, str) for v in value)


def _tags(fields: Fields) -> list[str] | None:
    values = fields.all("tags") if fields.options.tags_field else fields.values.values()
    for value in values:
        tags = value.split() if isinstance(value, str) else value
        if _is_words(tags) and all(split_tag(tag)[0] for tag in tags):
            return list(tags)
    return None
