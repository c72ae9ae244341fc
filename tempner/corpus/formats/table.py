"""CSV, TSV, xlsx and Parquet with a token per row, under a header that names the columns."""

import re
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from itertools import chain, islice, pairwise
from typing import NamedTuple

from tempner.core.errors import TempnerError
from tempner.corpus.formats.label_maps import LabelMap
from tempner.corpus.inputs import InputFile
from tempner.corpus.notes import quoted
from tempner.corpus.options import ReadOptions
from tempner.corpus.records import InvalidDocument, Record
from tempner.corpus.rows import sheets
from tempner.corpus.rows.field_names import names_for, no_such_field, plain_name
from tempner.corpus.rows.fields import Fields, as_name, is_blank

_SAMPLED_ROWS = 5_000
_ROLES = ("tokens", "tags", "id", "date", "source", "annotator")
_MORE_NAMES = {"id": ("doc", "document", "tweet", "post"), "tokens": ("text",), "date": ("day",)}
_SENTENCE_NAMES = ("sentence_id", "sent_id", "sentence", "sent", "sentence_idx", "sentence_no")
_ROUNDED_ID = re.compile(r"\d[.,]?\d*E\+\d+", re.IGNORECASE)
_NO_HEADER = "has no header row that names a token column and a tag column"
_HEADER_REMEDY = "Add one, like id,date,token,tag, or pass --tokens-field and --tags-field."


class _TokenRow(NamedTuple):
    number: int
    cells: dict[str, object]
    """By role; empty for a blank row."""
    all_cells: Sequence[object] = ()
    fault: str | None = None


def recognises(file: InputFile) -> bool:
    """Return whether a file is a workbook or Parquet, or text with a header for tokens and tags."""
    return file.kind != "text" or bool(_sheets(file))


def read(file: InputFile) -> Iterator[Record]:
    """Yield a record for each run of rows with one id, from every sheet that has a header."""
    labels, any_table = LabelMap(file), False
    for sheet in _sheets(file):
        if header := _find_header(sheet, file):
            any_table = True
            yield from _read_sheet(sheet, header, file, labels)
        else:
            file.reading.notes.add(
                "sheet without token and tag columns ignored", sheet.name, kind="ignored"
            )
    if not any_table:
        raise TempnerError(_NO_HEADER, where=file.name, remedy=_HEADER_REMEDY)


def _read_sheet(
    sheet: sheets.Sheet, header: list[object], file: InputFile, labels: LabelMap
) -> Iterator[Record]:
    columns = _columns(header, file.reading.options)
    sample = list(islice(sheet.rows, _SAMPLED_ROWS))
    sampled = [_by_role(row, header, columns, file) for row in sample]
    plain_id = "id" in columns and plain_name(str(header[columns["id"]])) == "id"
    if plain_id and not file.reading.options.id_field and _counts_tokens(sampled):
        file.reading.notes.add(
            "column id, which numbers tokens, ignored", sheet.name, kind="ignored"
        )
        del columns["id"]
    # Some people leave the tag of an ordinary word empty. Where others say O, it is a gap.
    blank_is_outside = not any(as_name(row.cells.get("tags")) in ("O", "o") for row in sampled)
    rows = (_by_role(row, header, columns, file) for row in chain(sample, sheet.rows))
    described: dict[str, object] = {}
    previous_id = None
    for key, group in _documents(rows):
        # The sentences of one document may leave its date to the first.
        if "id" not in key or _differ(key["id"], previous_id):
            described = dict.fromkeys(map(str, header))
        described |= _description(key, group[0], header, columns)
        previous_id = key.get("id")
        tags = [row.cells["tags"] for row in group]
        with file.reading.document_at(f"{sheet.name}:{group[0].number}", group, tags):
            record = _record(sheet.name, key, group, file, labels, blank_is_outside)
            dated = Fields(described, file.reading.options).record(record.origin)
            if dated.date is not None or record.date is None:
                record.date, record.date_candidates = dated.date, dated.date_candidates
            record.fields_without_source = dated.fields_without_source
            yield record


def _description(
    key: dict[str, object], first: _TokenRow, header: list[object], columns: dict[str, int]
) -> dict[str, object]:
    """Return by heading what a document's first row holds besides its token and tag."""
    cells = dict(enumerate(first.all_cells[: len(header)]))
    if "date" in key:
        cells[columns["date"]] = key["date"]
    return {
        str(header[column]): cell
        for column, cell in cells.items()
        if column not in (columns["tokens"], columns["tags"]) and not is_blank(cell)
    }


def _sheets(file: InputFile) -> list[sheets.Sheet]:
    return sheets.sheets_of(file, lambda row: _columns(row, file.reading.options))


def _columns(header: Sequence[object], options: ReadOptions) -> dict[str, int]:
    """Return each role's column, or nothing if this row is no header."""
    headings = [plain_name(cell[:100]) if isinstance(cell, str) else "" for cell in header]
    wanted = {role: names_for(role, options) for role in _ROLES}
    for role, more in _MORE_NAMES.items():
        if not getattr(options, f"{role}_field"):
            wanted[role] += more
    columns = {}
    for role, names in (wanted | {"sentence": _SENTENCE_NAMES}).items():
        if name := next((name for name in names if name in headings), None):
            columns[role] = headings.index(name)
    if "id" in columns and columns["id"] == columns.get("sentence"):
        del columns["sentence"]
    return columns if {"tokens", "tags"} <= columns.keys() else {}


def _find_header(sheet: sheets.Sheet, file: InputFile) -> list[object] | None:
    for number, row in islice(sheet.rows, sheets.HEADER_WITHIN):
        origin = f"{sheet.name}:{number}"
        if columns := _columns(row, file.reading.options):
            _check_header(row, columns, file.reading.options, origin)
            return row
        if not all(map(is_blank, row)):
            file.reading.notes.add("row above the header ignored", origin, row[0], kind="ignored")
    return None


def _by_role(
    row: tuple[int, list[object]], header: list[object], columns: dict[str, int], file: InputFile
) -> _TokenRow:
    number, cells = row
    if cells == header or all(map(is_blank, cells)):
        return _TokenRow(number, {})
    short = len(cells) <= columns["tags"] and file.kind == "text"
    misfit = short or not all(map(is_blank, cells[len(header) :]))
    return _TokenRow(
        number,
        {role: cells[at] if at < len(cells) else None for role, at in columns.items()},
        cells,
        f"the row {quoted(cells)} does not fit the header's columns" if misfit else None,
    )


def _check_header(
    header: Sequence[object], columns: dict[str, int], options: ReadOptions, origin: str
) -> None:
    headings = [plain_name(str(cell or "")) for cell in header]
    for role in _ROLES:
        if role in columns and headings.count(headings[columns[role]]) > 1:
            cause = f"two columns are called {quoted(header[columns[role]])}"
            raise TempnerError(cause, where=origin, remedy="Rename one.")
        # A source may also come from the file's folder, or be known for other files only.
        if role not in (*columns, "source") and getattr(options, f"{role}_field"):
            raise TempnerError(no_such_field(role, options, headings).cause, where=origin)


def _counts_tokens(rows: list[_TokenRow]) -> bool:
    """Return whether the id changes on every row, so that it cannot name documents."""
    ids = [(a.cells["id"], b.cells["id"]) for a, b in pairwise(rows) if a.cells and b.cells]
    return len(ids) > 2 and all(a != b and not is_blank(a) and not is_blank(b) for a, b in ids)


def _documents(rows: Iterable[_TokenRow]) -> Iterator[tuple[dict[str, object], list[_TokenRow]]]:
    """Yield runs of rows with the same id. An empty cell repeats the one above, as if merged."""
    key: dict[str, object] = {}
    group: list[_TokenRow] = []
    for row in rows:
        given = {
            role: cell
            for role, cell in row.cells.items()
            if role not in ("tokens", "tags") and not is_blank(cell)
        }
        numbered = "id" in key or "sentence" in key
        bounds = ("id", "sentence", "annotator") if numbered else given
        changed = [role for role in bounds if role in given and _differ(given[role], key.get(role))]
        ended_by_blank_row = not row.cells and not numbered
        if group and (changed or ended_by_blank_row):
            yield key, group
            # A new document does not inherit a date: a forgotten one must not pass unseen.
            same_document = "id" in key and "id" not in changed
            key = dict(key) if same_document else {}
            group = []
        if row.cells:
            key = given | key if group else key | given
            group.append(row)
    if group:
        yield key, group


def _differ(one: object, other: object) -> bool:
    return one != other and as_name(one) != as_name(other)


def _record(
    name: str,
    key: dict[str, object],
    rows: list[_TokenRow],
    file: InputFile,
    labels: LabelMap,
    blank_is_outside: bool,
) -> Record:
    tokens, tags = [], []
    for row in rows:
        origin, token, tag = f"{name}:{row.number}", row.cells["tokens"], row.cells["tags"]
        fault = row.fault or _cell_fault(row.cells, key, blank_is_outside)
        if fault:
            raise InvalidDocument(fault, origin=origin)
        if is_blank(tag):
            file.reading.notes.add("empty tag read as O", origin, kind="assumed")
        if not isinstance(token, str | None):
            file.reading.notes.add(
                "token stored as a number read as text", origin, token, kind="repaired"
            )
        tokens.append(token if isinstance(token, str) else as_name(token) or "")
        tags.append("O" if is_blank(tag) else labels.name(tag))
    document, sentence = as_name(key.get("id")), as_name(key.get("sentence"))
    in_document = document and sentence
    return Record(
        f"{name}:{rows[0].number}",
        id=f"{document}#{sentence}" if in_document else document or sentence,
        date=key.get("date"),
        tokens=list(map(sys.intern, tokens)),
        tags=tags,
        tag_lines=array("L", [row.number for row in rows]),
        parent=document if in_document else None,
        source=as_name(key.get("source")),
        annotator=as_name(key.get("annotator")),
    )


def _cell_fault(
    cells: dict[str, object], key: dict[str, object], blank_is_outside: bool
) -> str | None:
    token, given_id, when = cells["tokens"], cells.get("id"), cells.get("date")
    if isinstance(token, date | time | timedelta):
        return f"a spreadsheet has turned a token into the date or time {token}"
    if isinstance(token, str) and "\n" in token.strip():
        return f"the token {quoted(token)} runs over several lines, as after a stray quotation mark"
    if is_blank(cells["tags"]) and not is_blank(token) and not blank_is_outside:
        return f"the token {quoted(token)} has no tag"
    if not is_blank(given_id) and _ROUNDED_ID.fullmatch(str(given_id).strip()):
        return f"a spreadsheet has rounded the id {given_id}, so documents may have merged"
    if not is_blank(when) and _differ(when, key["date"]):
        return f"one document has the dates {quoted(key['date'])} and {quoted(when)}"
    return None
