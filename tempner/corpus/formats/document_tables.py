"""Tables with a document per row, whose cells hold lists: the same as JSON rows."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from tempner.corpus.annotations.schemes import split_tag
from tempner.corpus.formats import sheets
from tempner.corpus.formats.fields import is_blank, names_for, plain_name
from tempner.corpus.inputs import InputFile
from tempner.corpus.notes import quoted
from tempner.corpus.records import InvalidDocument

_SAMPLED_ROWS = 200
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++""")
# NumPy prints no commas, and Python would join such strings into one.
_NUMPY_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})\s*+)*+\]")
_CONTAINERS = ("meta", "metadata", "offsets")


def rows(file: InputFile, *, counted: bool = True) -> Iterator[tuple[str, dict[str, Any]]]:
    """None for a table with a token per row."""

    def columns(header: Sequence[object], role: str) -> list[int]:
        headings = [plain_name(cell[:100]) if isinstance(cell, str) else "" for cell in header]
        return [headings.index(n) for n in names_for(role, file.reading.options) if n in headings]

    def is_header(row: Sequence[object]) -> bool:
        return bool(columns(row, "tags") and columns(row, "tokens") + columns(row, "text"))

    for sheet in sheets.sheets_of(file, is_header):
        header = next((r for _, r in islice(sheet.rows, sheets.HEADER_WITHIN) if is_header(r)), [])
        sample, tags = list(islice(sheet.rows, _SAMPLED_ROWS)), columns(header, "tags")
        cells = [row[at] for _, row in sample for at in tags if at < len(row)]
        spaced = any(map(_are_tags, cells))
        if not spaced and not any(map(_is_list, cells)):
            continue
        words = (columns(header, "tokens") or columns(header, "text"))[0]
        structured = [at for at, name in enumerate(header) if name in _CONTAINERS]
        listed = {*tags, *columns(header, "tokens"), *structured}
        for number, row in chain(sample, sheet.rows):
            origin = f"{sheet.name}:{number}"
            if row == header or all(map(is_blank, row)):
                continue
            try:
                short = len(row) <= tags[0] and file.kind == "text"
                if short or not all(map(is_blank, row[len(header) :])):
                    raise InvalidDocument(
                        f"the row {quoted(row)} does not fit the header's columns"
                    )
                own = [*row, *[None] * (len(header) - len(row))]
                found = {
                    str(name): _parsed(own[at]) if at in listed else own[at]
                    for at, name in enumerate(header)
                }
            except InvalidDocument as fault:
                if counted:
                    file.reading.invalid(fault.cause, origin)
                else:
                    yield origin, {}  # The file is such a table all the same.
                continue
            for at in columns(header, "date"):
                found[str(header[at])] = sheets.as_date(own[at])
            if spaced:
                found.pop(str(header[words]))
                name = file.reading.options.tokens_field or "tokens"
                found |= {name: _split(own[words]), str(header[tags[0]]): _split(own[tags[0]])}
            yield origin, found


def _is_list(cell: object) -> bool:
    return isinstance(cell, list) or (isinstance(cell, str) and cell.lstrip().startswith("["))


def _are_tags(cell: object) -> bool:
    tags = cell.split() if isinstance(cell, str) else []
    return len(tags) > 2 and all(split_tag(tag)[0] for tag in tags)


def _split(cell: object) -> object:
    return _parsed(cell) if _is_list(cell) else str(cell or "").split()


def _parsed(cell: object) -> object:
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return None if is_blank(cell) else cell
    text = cell.strip()
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if _NUMPY_LIST.fullmatch(text):
            text = f"[{', '.join(_ITEM.findall(text))}]"
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(text)))  # Tuples become lists.
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise InvalidDocument(f"the cell {quoted(cell)} is no whole list") from None
