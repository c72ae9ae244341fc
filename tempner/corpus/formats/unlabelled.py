"""Text without labels: a document per line, or JSON rows with text or tokens."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tempner.corpus.formats import json_rows
from tempner.corpus.formats.fields import USUAL_NAMES, Fields, plain_name
from tempner.corpus.formats.token_lists import tokens_of
from tempner.corpus.inputs import input_files
from tempner.corpus.records import FileRecords, Reading, Record


def read(paths: Sequence[Path], reading: Reading) -> Iterator[FileRecords]:
    def convert(row: json_rows.Row, origin: str) -> Iterator[Record]:
        fields = Fields(row, reading.options)
        # The study's field names describe its labelled files, and these may not share them.
        absent = [f"{role}_field" for role in USUAL_NAMES if not _has_named(fields, role)]
        fields.options = reading.options.model_copy(update=dict.fromkeys(absent))
        record = fields.record(origin)
        if fields.text() is None and fields.all("tokens"):
            record.tokens = tokens_of(fields)
            record.tags = ["O"] * len(record.tokens)
        else:
            record.text = fields.required_text()
        yield record

    for file in input_files(paths, reading):
        if json_rows.is_json(file):
            records = list(json_rows.records(file, convert))
        else:
            records = [Record(file.at(n), text=line) for n, line in file.lines() if line.strip()]
        file.release()
        yield FileRecords(file.name, records)


def _has_named(fields: Fields, role: str) -> bool:
    named = getattr(fields.options, f"{role}_field")
    return named is not None and plain_name(named) in fields.values
