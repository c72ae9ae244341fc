"""Text without labels: a document per line, or JSON rows with text or tokens."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tempner.corpus.formats import json_rows
from tempner.corpus.formats.fields import USUAL_NAMES, Fields, plain_name
from tempner.corpus.formats.token_lists import tokens_of
from tempner.corpus.inputs import input_files
from tempner.corpus.records import FileRecords, Reading, Record


def read(paths: Sequence[Path], reading: Reading) -> Iterator[FileRecords]:
    def convert(fields: Fields, origin: str) -> Iterator[Record]:
        # The study's field names describe its labelled files, and these may not share them.
        if absent := [f"{role}_field" for role in USUAL_NAMES if _lacks_named(fields, role)]:
            fields = Fields(fields.row, reading.options.model_copy(update=dict.fromkeys(absent)))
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


def _lacks_named(fields: Fields, role: str) -> bool:
    named = getattr(fields.options, f"{role}_field")
    return named is not None and plain_name(named) not in fields.values
