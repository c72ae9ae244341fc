"""Rows of text without labels, from a pipe or any kind of file, in batches of bounded size."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, dropwhile
from pathlib import Path
from typing import cast

from tempner.core.errors import TempnerError
from tempner.corpus.formats import sheets
from tempner.corpus.inputs import input_files
from tempner.corpus.options import ReadOptions
from tempner.corpus.records import Reading
from tempner.text.stream import NoTextColumn, Row, TextStream

_TABLE = re.compile(r"\.[ct]sv(\.gz)?$", re.IGNORECASE)
_BINARY_TABLE = re.compile(r"\.(xlsx|parquet)$", re.IGNORECASE)


def text_rows(file: Path | None, source: TextStream) -> Iterator[list[Row]]:
    """Without a file, from standard input."""
    if file is None:
        yield from _batches(cast("io.BufferedReader", sys.stdin.buffer), source)
    elif _BINARY_TABLE.search(file.name):
        yield from _from_binary_table(file, source)
    else:
        if source.format is None and _TABLE.search(file.name):
            source = replace(source, format="table")
        with file.open("rb") as stream:
            yield from _batches(stream, source)


def _batches(stream: io.BufferedReader, source: TextStream) -> Iterator[list[Row]]:
    packed = hasattr(stream, "peek") and stream.peek(2)[:2] == b"\x1f\x8b"
    try:
        unpacked = io.BufferedReader(gzip.GzipFile(fileobj=stream)) if packed else stream
        yield from source.batches(unpacked)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TempnerError(f"is damaged or cut off ({error})", where=source.name) from error


def _from_binary_table(path: Path, source: TextStream) -> Iterator[list[Row]]:
    found = False
    for file in input_files([path], Reading(ReadOptions())):
        for sheet in sheets.sheets_of(file, source.is_header):
            rows = dropwhile(lambda row: not source.is_header(row[1]), sheet.rows)
            if header := next(rows, None):
                found = True
                yield from source.table_batches(chain([header], rows))
    if not found:
        raise NoTextColumn(source)


def token_rows(file: Path, source: TextStream, fault: NoTextColumn) -> list[Row]:
    """The documents of a table that holds tokens and tags. For any other, `fault` stands."""
    from tempner.corpus.reading import read_corpus

    try:
        documents = read_corpus([file], ReadOptions(encoding=source.encoding)).documents
    except TempnerError:
        raise fault from None
    return [{"id": d.id, "date": d.date, "tokens": list(d.tokens)} for d in documents]
