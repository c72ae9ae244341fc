"""CSV, TSV and xlsx files as numbered rows of cells."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, timedelta
from io import BytesIO
from itertools import islice
from typing import NamedTuple

from tempner.core.errors import TempnerError, did_you_mean
from tempner.corpus.inputs import InputFile

SEPARATORS = ",;\t|"
# A cell with a quotation mark that is not quoted itself: the file's writer did not quote at all.
_BARE_QUOTE = re.compile(r'(?:^|\t)(?!"(?:[^"\t\n]|"")*+"(?:\t|$))[^\t\n"]*+"', re.MULTILINE)
_DAY_COUNT = re.compile(r"([1-5]\d{4})(?:[.,]\d+)?")
_DAY_ZERO = date(1899, 12, 30)

Rows = Iterator[tuple[int, list[object]]]


class Sheet(NamedTuple):
    name: str
    rows: Rows


def top_rows(file: InputFile, separator: str, count: int) -> Iterator[list[object]]:
    """Lines cut leniently, to look for a header in."""
    for _, line in islice(file.lines(), count):
        yield [cell.strip(' "') for cell in line.split(separator)]


def text_rows(file: InputFile, separator: str) -> Rows:
    unquoted = separator == "\t" and _BARE_QUOTE.search(file.text)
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


def workbook_sheets(file: InputFile) -> Iterator[Sheet]:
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
                list(map(_result_or_typed, *pair))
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
            return {sheet.title: [list(row) for row in sheet.values] for sheet in book.worksheets}
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, TypeError) as error:
        raise file.damaged(error) from error
