"""JSON rows with a list of tokens and a list of tags, as Hugging Face and tempner write them."""

from collections.abc import Iterator

from tempner.corpus.formats import json_rows
from tempner.corpus.formats.fields import Fields
from tempner.corpus.formats.label_maps import LabelMap
from tempner.corpus.inputs import InputFile
from tempner.corpus.notes import quoted
from tempner.corpus.records import InvalidDocument, Record


def recognises(file: InputFile) -> bool:
    fields = json_rows.first_row(file)
    if fields.text() is None:
        return bool(fields.all("tokens"))
    return any(map(is_flat, fields.all("tokens"))) and any(map(is_flat, fields.all("tags")))


def read(file: InputFile) -> Iterator[Record]:
    labels = LabelMap(file)

    def convert(row: json_rows.Row, origin: str) -> Iterator[Record]:
        fields = Fields(row, file.reading.options)
        record = fields.record(origin)
        record.tokens = tokens_of(fields)
        if record.tokens:
            record.text, record.offsets = fields.text(), row.get("offsets")
        lists = [value for value in fields.all("tags") if isinstance(value, list)]
        if not lists:
            raise fields.missing("tags")
        tags = next((items for items in lists if len(items) == len(record.tokens)), lists[0])
        record.tags = [labels.name(tag) for tag in tags]
        yield record

    return json_rows.records(file, convert)


def tokens_of(fields: Fields) -> list[str]:
    tokens = next((value for value in fields.all("tokens") if isinstance(value, list)), None)
    if tokens is None:
        raise fields.missing("tokens")
    for token in tokens:
        if type(token) not in (str, int):
            raise InvalidDocument(f"the token {quoted(token)} is not text", "Put it in quotes")
    return [str(token) for token in tokens]


def is_flat(value: object) -> bool:
    return isinstance(value, list) and bool(value) and not isinstance(value[0], dict | list)
