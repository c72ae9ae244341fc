"""Text to be tagged, as lines, JSON Lines or CSV, read as it arrives."""

import codecs
import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any, Literal

from tempner.core.encodings import detect_encoding, refuse_garbled
from tempner.core.errors import TempnerError, did_you_mean
from tempner.core.limits import LONGEST_LINE

Row = dict[str, Any]
Format = Literal["text", "jsonl", "table"]
_BLOCK = 1 << 18
_HEADER_WITHIN = 50
_ROWS_AT_ONCE = 1000


class NoTextColumn(TempnerError):
    def __init__(self, source: "TextStream") -> None:
        remedy = "Name it with --text-field, or give --format text."
        super().__init__(f"has no column {source.text_field!r}", where=source.name, remedy=remedy)


@dataclass
class TextStream:
    name: str
    format: Format | None = None
    """By default JSON Lines if the first line that is not blank opens a JSON object."""
    text_field: str = "text"
    output_field: str | None = "entities"
    encoding: str | None = None
    needs_text: bool = True
    _detected: Format | None = None

    def batches(self, stream: io.BufferedIOBase) -> Iterator[list[Row]]:
        """The rows that have arrived so far, one for each line, blank ones too."""
        if self.format == "table":
            yield from self._table(stream)
            return
        done = 0
        for lines in self._lines(stream):
            yield [self._row(line, f"{self.name}:{done + n}") for n, line in enumerate(lines, 1)]
            done += len(lines)

    def _table(self, stream: io.BufferedIOBase) -> Iterator[list[Row]]:
        lines = (f"{line}\n" for lines in self._lines(stream) for line in lines)
        top = list(islice(lines, _HEADER_WITHIN))
        headers = ((n, s) for n, line in enumerate(top) for s in "\t,;|" if self._heads(line, s))
        first, separator = next(headers, (None, ","))
        if first is None:
            raise NoTextColumn(self)
        csv.field_size_limit(LONGEST_LINE)
        reader = csv.reader(chain(top[first:], lines), delimiter=separator, strict=True)
        try:
            numbered = ((first + reader.line_num, cells) for cells in reader)
            yield from self.table_batches(numbered)
        except csv.Error as error:
            where = f"{self.name}:{first + reader.line_num}"
            raise TempnerError(f"is not valid CSV ({error})", where=where) from None

    def _heads(self, line: str, separator: str) -> bool:
        return self.is_header([cell.strip(' "\n') for cell in line.split(separator)])

    def is_header(self, cells: Sequence[object]) -> bool:
        return self.text_field.casefold() in (str(cell).strip().casefold() for cell in cells)

    def table_batches(self, rows: Iterator[tuple[int, Sequence[Any]]]) -> Iterator[list[Row]]:
        """From numbered rows of cells, of which the first is the header."""
        names = next(rows)[1]
        header = [self.text_field if self.is_header([n]) else str(n).strip() for n in names]

        def row(number: int, cells: Sequence[Any]) -> Row:
            where = f"{self.name}:{number}"
            if any(cells[len(header) :]):
                raise TempnerError("has more cells than the header", where=where)
            found = dict(zip_longest(header, cells[: len(header)]))
            text = found[self.text_field]
            return self._checked(
                found | {self.text_field: "" if text is None else str(text)}, where
            )

        filled = (row(n, cells) for n, cells in rows if any(cells) and cells != names)
        while batch := list(islice(filled, _ROWS_AT_ONCE)):
            yield batch

    def _lines(self, stream: io.BufferedIOBase) -> Iterator[list[str]]:
        block = stream.read1(_BLOCK)
        encoding = self.encoding or detect_encoding(block)
        try:
            decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
        except LookupError:
            raise TempnerError(f"{encoding!r} is not an encoding like utf-8 or cp1252") from None
        rest, done = "", 0
        while True:
            try:
                *lines, rest = (rest + decoder.decode(block, final=not block)).split("\n")
            except UnicodeDecodeError as error:
                line = done + error.object.count(b"\n", 0, error.start) + 1
                raise TempnerError(
                    f"the bytes {error.object[error.start : error.end]!r} are not {encoding}",
                    where=f"{self.name}:{line}",
                    remedy="Name the encoding with --encoding, such as cp1252.",
                ) from None
            if len(rest) > LONGEST_LINE:
                where = f"{self.name}:{done + len(lines) + 1}"
                raise TempnerError(f"is longer than {LONGEST_LINE:,} characters", where=where)
            lines += [rest] if rest and not block else []
            if not self.encoding:
                refuse_garbled("\n".join(lines), encoding, self.name, done + 1)
            if lines:
                lines[0] = lines[0].removeprefix("" if done else "\ufeff")
                done += len(lines)
                yield lines
            if not block:
                return
            block = stream.read1(_BLOCK)

    def _detect(self, line: str, where: str) -> Format:
        opening = "".join(line[:100].split())
        if not self._detected and (opening in ("[", "{") or opening.startswith('[{"')):
            raise TempnerError(
                "looks like one JSON document, not one object per line",
                where=where,
                remedy="Write it as JSON Lines, or give --format text.",
            )
        found: Format = "jsonl" if opening.startswith('{"') else "text"
        if (self._detected, found) == ("text", "jsonl"):
            remedy = "Remove the lines above it, or give --format text."
            raise TempnerError("is JSON, after lines of plain text", where=where, remedy=remedy)
        self._detected = self._detected or found
        return self._detected

    def _row(self, line: str, where: str) -> Row:
        if "\0" in line:
            raise TempnerError("is not text", where=where, remedy="Unpack it, or give --encoding.")
        if not line.strip() or (self.format or self._detect(line, where)) == "text":
            return {self.text_field: line}
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            remedy = "Mend the line, or give --format text."
            raise TempnerError(f"is not JSON ({error})", where=where, remedy=remedy) from None
        return self._checked(row, where)

    def content(self, row: Row) -> str | list[str] | None:
        """Running text, or else ready tokens."""
        found = row.get(self.text_field, row.get("tokens"))
        are_tokens = isinstance(found, list) and all(isinstance(token, str) for token in found)
        return found if isinstance(found, str) or are_tokens else None

    def _checked(self, row: Any, where: str) -> Row:
        if not isinstance(row, dict) or (self.needs_text and self.content(row) is None):
            keys = (
                [k for k, v in row.items() if isinstance(v, str)] if isinstance(row, dict) else []
            )
            hint = f" {did_you_mean(self.text_field, keys)}" if keys else ""
            raise TempnerError(
                f"has no text in a field {self.text_field!r}",
                where=where,
                remedy=f"Name the field with --text-field.{hint}",
            )
        if self.output_field in row:
            raise TempnerError(
                f"already has a field {self.output_field!r}, which would be lost",
                where=where,
                remedy="Name another with --output-field.",
            )
        return row
