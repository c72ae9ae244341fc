"""CSV, TSV, xlsx and Parquet files as numbered rows of cells."""

import csv
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from io import BytesIO
from itertools import islice, starmap, zip_longest
from typing import NamedTuple

from tempner.core.errors import TempnerError, did_you_mean
from tempner.core.limits import LONGEST_LINE, MOST_CELLS
from tempner.corpus.formats import parquet
from tempner.corpus.inputs import InputFile

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
_MOST_ROWS = 1_048_576  # Excel's own limit.
# A cell with a quotation mark that is not quoted itself: the file's writer did not quote at all.
_BARE_QUOTE = re.compile(r'(?:^|\t)(?!"(?:[^"\t\n]|"")*+"(?:\t|$))[^\t\n"]*+"', re.MULTILINE)
_DAY_COUNT = re.compile(r"([1-5]\d{4})(?:[.,]\d+)?")
_DAY_ZERO = date(1899, 12, 30)

Rows = Iterator[tuple[int, list[object]]]


class Sheet(NamedTuple):
    name: str
    rows: Rows


def sheets_of(file: InputFile, is_header: Callable[[list[object]], object]) -> list[Sheet]:
    """A text file is a table only if some separator shows a header near its top."""
    if file.kind == "workbook":
        return list(_workbook_sheets(file))
    if file.kind == "parquet":
        return [Sheet(file.name, parquet.rows(file))]
    for separator in SEPARATORS:
        if any(map(is_header, _top_rows(file, separator, HEADER_WITHIN))):
            return [Sheet(file.name, _text_rows(file, separator))]
    return []


def _top_rows(file: InputFile, separator: str, count: int) -> Iterator[list[object]]:
    """Lines cut leniently, to look for a header in."""
    for _, line in islice(file.lines(), count):
        yield [cell.strip(' "') for cell in line.split(separator)]


def _text_rows(file: InputFile, separator: str) -> Rows:
    unquoted = separator == "\t" and _BARE_QUOTE.search(file.text)
    csv.field_size_limit(LONGEST_LINE)
    reader = csv.reader(
        (f"{line}\n" for _, line in file.lines()),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    number = 1
    try:
        for cells in reader:
            yield number, [*cells]
            number = reader.line_num + 1
    except csv.Error as error:
        raise TempnerError(
            f"is not valid CSV ({error})",
            where=file.at(number),
            remedy='Write a cell that holds a quotation mark like """".',
        ) from None


def as_date(cell: object) -> object:
    """A date cell that has lost its format shows a count of days: five digits from 1927 on."""
    if match := _DAY_COUNT.fullmatch(str(cell).strip()):
        return _DAY_ZERO + timedelta(days=int(match[1]))
    return cell


def _workbook_sheets(file: InputFile) -> Iterator[Sheet]:
    typed, computed = _load(file, computed=False), None
    wanted = file.reading.options.sheet
    if wanted is not None and wanted not in typed:
        remedy = did_you_mean(wanted, typed)
        raise TempnerError(f"has no sheet {wanted!r}", where=file.name, remedy=remedy)
    for title in [wanted] if wanted else typed:
        rows = typed[title]
        if any(isinstance(cell, str) and cell.startswith("=") for row in rows for cell in row):
            computed = computed or _load(file, computed=True)
            rows = [
                list(starmap(_result_or_typed, zip_longest(*pair)))
                for pair in zip(computed[title], rows, strict=True)
            ]
        name = file.name if len(typed) == 1 else f"{file.name}[{title}]"
        yield Sheet(name, enumerate(rows, 1))


def _result_or_typed(result: object, typed: object) -> object:
    """A token like `=)` is stored as a formula that has no result."""
    return typed if result in (None, "#NAME?") else result


def _load(file: InputFile, *, computed: bool) -> dict[str, list[list[object]]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(BytesIO(file.data()), read_only=True, data_only=computed)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Writers often misstate them.
            return {sheet.title: _trimmed(sheet.values, file) for sheet in book.worksheets}
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, TypeError) as error:
        raise file.damaged(error) from error


def _trimmed(rows: Iterable[tuple[object, ...]], file: InputFile) -> list[list[object]]:
    """One formatted cell far to the right or below is read as thousands of empty ones."""
    kept: list[list[object]] = []
    cells = 0
    for row in rows:
        cells += len(row)
        if cells > MOST_CELLS or len(kept) == _MOST_ROWS:
            raise TempnerError(
                f"has a sheet above the limit of {MOST_CELLS:,} cells or {_MOST_ROWS:,} rows",
                where=file.name,
                remedy="Delete its unused rows and columns, or save it as CSV.",
            )
        filled = (n for n in range(len(row), 0, -1) if row[n - 1] is not None)
        kept.append(list(row[: next(filled, 0)]) if row.count(None) < len(row) else [])
    return kept
