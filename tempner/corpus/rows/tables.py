"""Tables with a document per row: finding the header, and naming each row's cells by it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from tempner.core.encodings import has_bad_bytes
from tempner.core.errors import TempnerError
from tempner.corpus.inputs import InputFile, TextBuffer
from tempner.corpus.notes import quoted
from tempner.corpus.options import ReadOptions
from tempner.corpus.rows import sheets
from tempner.corpus.rows.cells import parsed
from tempner.corpus.rows.field_names import USUAL_NAMES, names_for, outermost_names, plain_name
from tempner.corpus.rows.fields import CONTAINERS, is_blank
from tempner.corpus.rows.row import BAD_BYTES, Row
from tempner.corpus.rows.sheets import HEADER_WITHIN, SEPARATORS, BrokenCells, Cells

_LONGEST_HEADING = 100


@dataclass(frozen=True)
class TextHeader:
    """The line that names the columns of a CSV or TSV file."""

    number: int
    line: str
    separator: str


def find_text_header(
    lines: Sequence[str], options: ReadOptions, *, is_table: bool
) -> TextHeader | None:
    """Return the header among a file's first lines.

    Unless the file `is_table` by its name or an option, the line must be more than prose that
    happens to hold a word like `text`.
    """
    filled = [(n, line) for n, line in enumerate(lines[:HEADER_WITHIN], 1) if line.strip()]
    best, most_roles = None, 0
    for index, (number, line) in enumerate(filled):
        below = filled[index + 1][1] if index + 1 < len(filled) else None
        for separator in SEPARATORS:
            header = TextHeader(number, line, separator)
            roles = _count_roles(sheets.loose_cells(line, separator), options)
            if roles > most_roles and (is_table or _is_no_prose(header, roles, index == 0, below)):
                best, most_roles = header, roles
    if best is None and is_table and filled:
        number, line = filled[0]
        return TextHeader(number, line, max(SEPARATORS, key=line.count))
    return best


def _is_no_prose(header: TextHeader, roles: int, is_first: bool, below: str | None) -> bool:
    separators = header.line.count(header.separator)
    fits = below is not None and (below.count(header.separator) >= separators or '"' in below)
    if roles > 1:
        return is_first or fits
    return is_first and fits and separators > 0 and f"{header.separator} " not in header.line


def _count_roles(cells: Cells, options: ReadOptions) -> int:
    """Return how many roles, like text and date, these cells name. Only a header names any."""
    headings = {plain_name(cell[:_LONGEST_HEADING]) for cell in cells if isinstance(cell, str)}
    roles = {role for role in USUAL_NAMES if headings & outermost_names(role, options)}
    return len(roles) if roles & {"text", "tokens"} or roles >= {"id", "tags"} else 0


def text_table(buffer: TextBuffer, header: TextHeader, *, labels: bool) -> Iterator[Row]:
    """Yield the rows of a CSV or TSV file."""
    file = buffer.file
    for number, line in islice(buffer.lines(), header.number - 1):
        if line.strip():
            yield _above_the_header(file.at(number))
    numbered = sheets.text_cells(buffer, header.separator, header.line)
    yield from _rows(file.name, numbered, file, labels)


def binary_tables(file: InputFile, *, labels: bool) -> list[Iterator[Row]]:
    """Return the rows of each sheet. Sheets without a header are ignored if others have one."""
    options = file.reading.options
    headed: list[Iterator[Row]] = []
    others: list[sheets.Sheet] = []
    for sheet in sheets.sheets_of(file, is_header=bool):
        top = list(islice(sheet.rows, HEADER_WITHIN if file.kind == "workbook" else 1))
        top = [(number, cells) for number, cells in top if not all(map(is_blank, cells))]
        roles = [_count_roles(cells, options) for _, cells in top]
        if any(roles):
            at = roles.index(max(roles))
            above = [_above_the_header(f"{sheet.name}:{number}") for number, _ in top[:at]]
            headed.append(
                chain(above, _rows(sheet.name, chain(top[at:], sheet.rows), file, labels))
            )
        elif top:
            others.append(sheets.Sheet(sheet.name, chain(top, sheet.rows)))
    if not headed:
        return [_rows(sheet.name, sheet.rows, file, labels) for sheet in others]
    cause = "sheet without a text column ignored"
    return [*headed, iter([Row(sheet.name, state="ignored", cause=cause) for sheet in others])]


def _above_the_header(origin: str) -> Row:
    return Row(origin, state="ignored", cause="row above the header ignored")


def _rows(
    name: str, numbered: Iterator[tuple[int, Cells | BrokenCells]], file: InputFile, labels: bool
) -> Iterator[Row]:
    """Yield a row for each but the first, which is the header."""
    options = file.reading.options
    header_number, header = next(numbered)
    if isinstance(header, BrokenCells):
        remedy = "Correct its header."
        raise TempnerError(header.cause, where=f"{name}:{header_number}", remedy=remedy)
    columns = _Columns(header, options, f"{name}:{header_number}", labels)
    # Files joined end to end repeat their header, some with a byte-order mark before it.
    repeated_headers = [header, [f"\ufeff{header[0]}", *header[1:]]]
    is_text, any_row = file.kind == "text", False
    check_bytes = is_text and options.skip_invalid
    for number, cells in numbered:
        origin, any_row = f"{name}:{number}", True
        if isinstance(cells, BrokenCells):
            yield Row(origin, state="broken", cause=cells.cause)
        elif all(map(is_blank, cells)) or cells in repeated_headers:
            yield Row(origin, state="ignored", cause="empty row or repeated header ignored")
        elif check_bytes and has_bad_bytes("".join(map(str, cells))):
            yield Row(origin, state="broken", cause=BAD_BYTES)
        else:
            yield columns.row(origin, cells, is_text)
    if not any_row and not _count_roles(header, options):
        cause = f"the only row, {quoted(header)}, is no header with a text column"
        yield Row(f"{name}:{header_number}", state="broken", cause=cause)


class _Columns:
    """A header's names, and which columns hold text and which may hold lists."""

    def __init__(self, header: Cells, options: ReadOptions, origin: str, labels: bool) -> None:
        self.names = _unique_names(header, options, origin)
        self._texts = self._named(names_for("text", options))
        if labels:
            self._lists = [name for name in self.names if name not in self._texts]
        else:
            nested = {name for role in USUAL_NAMES for name in outermost_names(role, options)}
            nested -= {name for role in USUAL_NAMES for name in names_for(role, options)}
            self._lists = self._named([*names_for("tokens", options), *CONTAINERS, *nested])

    def _named(self, plain_names: Iterable[str]) -> list[str]:
        wanted = set(plain_names)
        return [name for name in self.names if plain_name(name) in wanted]

    def row(self, origin: str, cells: Cells, is_text: bool) -> Row:
        """Return the cells under their columns' names."""
        if len(cells) > len(self.names) and not all(map(is_blank, cells[len(self.names) :])):
            cause = f"the row {quoted(cells)} does not fit the header's columns"
            return Row(origin, state="broken", cause=cause)
        values = dict(zip(self.names, cells, strict=False))
        missing: Sequence[str] = ()
        if len(cells) < len(self.names):
            missing = self.names[len(cells) :]
            values |= dict.fromkeys(missing)
        for name in self._lists:
            values[name] = parsed(values[name])
        if not is_text:
            for name in self._texts:
                values[name] = _as_text(values[name])
        return Row(origin, values, missing_columns=missing if is_text else ())


def _unique_names(header: Cells, options: ReadOptions, origin: str) -> list[str]:
    text_name = options.text_field or "text"
    needed = {*names_for("text", options), *names_for("tags", options)}
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = "" if cell is None else str(cell).strip()
        if name.casefold() == text_name.casefold():
            name = text_name
        if name in names and plain_name(name) in needed:
            cause = f"two columns are called {quoted(name)}"
            raise TempnerError(cause, where=origin, remedy="Rename one.")
        while name in names:
            name = f"{name}.{number}"
        names[name] = None
    return list(names)


def _as_text(cell: object) -> object:
    """A workbook stores a text like 2019 as a number, and old Parquet stores text as bytes."""
    if isinstance(cell, str | list | dict):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    return "" if is_blank(cell) else str(cell)
