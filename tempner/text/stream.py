"""Text to be tagged, as lines or JSON Lines, read as it arrives."""

import codecs
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from tempner.core.errors import TempnerError, did_you_mean
from tempner.core.limits import LONGEST_LINE

Row = dict[str, Any]
Format = Literal["text", "jsonl"]
_BLOCK = 1 << 16


@dataclass
class TextStream:
    name: str
    format: Format | None = None
    """By default JSON Lines if the first line that is not blank opens a JSON object."""
    text_field: str = "text"
    output_field: str = "entities"
    encoding: str | None = None
    _detected: Format | None = None

    def batches(self, stream: io.BufferedIOBase) -> Iterator[list[Row]]:
        """The rows that have arrived so far, one for each line, blank ones too."""
        done = 0
        for lines in self._lines(stream):
            yield [self._row(line, f"{self.name}:{done + n}") for n, line in enumerate(lines, 1)]
            done += len(lines)

    def _lines(self, stream: io.BufferedIOBase) -> Iterator[list[str]]:
        block = stream.read1(_BLOCK)
        wide = block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = self.encoding or ("utf-16" if wide else "utf-8")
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
        if not isinstance(row, dict) or not isinstance(row.get(self.text_field), str):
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
