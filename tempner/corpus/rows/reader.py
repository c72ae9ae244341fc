"""Rows from any file or pipe, in one pass and in bounded memory."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal
from urllib.parse import unquote

from tempner.core.encodings import has_bad_bytes
from tempner.core.errors import TempnerError
from tempner.corpus.finding import PARTITION
from tempner.corpus.inputs import BLOCK, PACKED_SUFFIXES, InputFile, TextBuffer
from tempner.corpus.rows import json_values, tables
from tempner.corpus.rows.field_names import USUAL_NAMES, plain_name
from tempner.corpus.rows.row import BAD_BYTES, Row
from tempner.corpus.rows.sheets import HEADER_WITHIN

Form = Literal["text", "jsonl", "table"]

_PACKED = f"(?:{'|'.join(map(re.escape, PACKED_SUFFIXES))})?$"
_TABLE_NAME = re.compile(rf"\.[ct]sv{_PACKED}", re.IGNORECASE)
_JSON_NAME = re.compile(rf"\.(?:nd)?jsonl?{_PACKED}", re.IGNORECASE)
_JSON_LINE = re.compile(r'\s*\{\s*"')
# Brackets alone on a line do not yet show whether JSON follows.
_TELLING_LINE = re.compile(r"[\s\[{]*+[^\n]+\n")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE_PARTITIONS = {*USUAL_NAMES["date"], "month", "day", "hour", "dt", "ds"}


class RowReader:
    """One pass over a file's rows. Its start is read at once, to find its form."""

    def __init__(self, file: InputFile, form: Form | None = None, *, labels: bool = True) -> None:
        """Without `labels`, only the cells that lead to a text are searched for printed lists."""
        self.file, self._labels, self._is_guessed = file, labels, form is None
        self.first_lines: list[str] = []
        self.form: Form = "table"
        self._buffer: TextBuffer | None = None
        self._header: tables.TextHeader | None = None
        self._is_array = False
        if file.kind == "text":
            self._buffer = started_buffer(file)
            self.first_lines = self._buffer.text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]
            self.form = self._settle_form(form, self._buffer.text)

    @property
    def is_waiting(self) -> bool:
        """Return whether the next row is yet to come through a pipe."""
        if self._buffer is None or self._is_array or not self.file.is_live:
            return False
        return not self._buffer.has_whole_line

    def __iter__(self) -> Iterator[Row]:
        """Yield every row, also those that are blank, ignored or broken."""
        return chain.from_iterable(self.sheets())

    def sheets(self) -> list[Iterator[Row]]:
        """Return the rows sheet by sheet. All files but workbooks have one sheet."""
        if self._buffer is None:
            sheets = tables.binary_tables(self.file, labels=self._labels)
        elif self._header is not None:
            sheets = [tables.text_table(self._buffer, self._header, labels=self._labels)]
        elif self.form == "jsonl":
            sheets = [json_values.json_rows(self._buffer)]
        else:
            sheets = [self._text_lines(self._buffer)]
        if columns := _partition_columns(self.file.name):
            return [_with_columns(rows, columns) for rows in sheets]
        return sheets

    def _settle_form(self, given: Form | None, start: str) -> Form:
        name = self.file.name
        # A file that was cut from a longer one starts in the middle of a line.
        cut_json = _JSON_NAME.search(name) and any(map(_JSON_LINE.match, self.first_lines[:2]))
        if given == "jsonl" or (given is None and (json_values.opens_json(start) or cut_json)):
            self._is_array = json_values.opens_array(start)
            return "jsonl"
        if given != "text":
            is_table = given == "table" or bool(_TABLE_NAME.search(name))
            options = self.file.reading.options
            self._header = tables.find_text_header(self.first_lines, options, is_table=is_table)
        return "table" if self._header else "text"

    def _text_lines(self, buffer: TextBuffer) -> Iterator[Row]:
        field = self.file.reading.options.text_field or "text"
        for number, line in buffer.lines():
            origin = self.file.at(number)
            if self._is_guessed and _JSON_LINE.match(line):
                raise TempnerError(
                    "is JSON, after lines of plain text",
                    where=origin,
                    remedy="Remove the lines above it, or give `tempner tag` --format text.",
                )
            if "\0" in line or has_bad_bytes(line):
                yield Row(origin, state="broken", cause=BAD_BYTES)
            else:
                yield Row(origin, {field: line}, "filled" if line.strip() else "blank")


def started_buffer(file: InputFile) -> TextBuffer:
    """Return a buffer that holds enough of a text file to show its form."""
    buffer = TextBuffer(file, keep_bad_bytes=file.reading.options.skip_invalid)
    while len(buffer.text) < BLOCK and not _TELLING_LINE.match(buffer.text):
        if not buffer.read_more():
            break
    return buffer


def has_rows(file: InputFile) -> bool:
    """Return whether the file is JSON or a table."""
    return file.kind != "docbin" and RowReader(file).form != "text"


def valid_rows(file: InputFile) -> Iterator[Row]:
    """Yield the rows that have values. A broken one is refused, or counted in the file's notes."""
    return (row for row in RowReader(file) if row.is_usable(file.reading))


def _partition_columns(name: str) -> dict[str, str]:
    """A folder like `source=bbc` stands for a column. Dates are weighed with the file's name."""
    matches = filter(None, map(PARTITION.fullmatch, name.split("/")[:-1]))
    columns = {match[1]: unquote(match[2]) for match in matches}
    return {
        column: value
        for column, value in columns.items()
        if plain_name(column) not in _DATE_PARTITIONS and not _YEAR.match(value)
    }


def _with_columns(rows: Iterator[Row], columns: dict[str, str]) -> Iterator[Row]:
    for row in rows:
        if row.state == "filled":
            row.values = columns | row.values
        yield row
