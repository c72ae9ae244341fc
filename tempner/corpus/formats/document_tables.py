"""Labelled tables with a document per row, whose cells hold lists: the same as JSON rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from tempner.corpus.annotations.schemes import split_tag
from tempner.corpus.notes import quoted
from tempner.corpus.options import ReadOptions
from tempner.corpus.rows.cells import is_printed
from tempner.corpus.rows.field_names import names_for, plain_name
from tempner.corpus.rows.fields import is_blank
from tempner.corpus.rows.row import Row, Values

_SAMPLED_ROWS = 200


@dataclass(frozen=True)
class _Layout:
    """The names of the columns that matter, the likeliest first."""

    tags: list[str]
    tokens: list[str]
    texts: list[str]
    spaced_tokens_name: str | None
    """If tokens and tags are lists with only spaces between them, what to call the tokens."""


def labelled_rows(rows: Iterator[Row], options: ReadOptions) -> Iterator[Row]:
    """Yield a sheet's rows, or nothing if its tags are no lists, as with a token per row."""
    sample = list(islice(rows, _SAMPLED_ROWS))
    layout = _layout([row.values for row in sample if row.state == "filled"], options)
    if layout is not None:
        for row in chain(sample, rows):
            yield _with_lists(row, layout) if row.state == "filled" else row


def _layout(sample: list[Values], options: ReadOptions) -> _Layout | None:
    if not sample:
        return None
    headings = {plain_name(heading): heading for heading in reversed(sample[0])}

    def columns(role: str) -> list[str]:
        return [headings[name] for name in names_for(role, options) if name in headings]

    tags, tokens, texts = columns("tags"), columns("tokens"), columns("text")
    cells = [values[column] for values in sample for column in tags]
    if not (tokens or texts or options.text_field):
        return None
    if (tokens or texts) and any(map(_are_spaced_tags, cells)):
        return _Layout(tags, tokens, texts, options.tokens_field or "tokens")
    if any(isinstance(cell, list) or str(cell).lstrip().startswith("[") for cell in cells):
        return _Layout(tags, tokens, texts, None)
    return None


def _with_lists(row: Row, layout: _Layout) -> Row:
    values = row.values
    if layout.tags[0] in row.missing_columns:
        cells = [cell for cell in values.values() if cell is not None]
        return _broken(row, f"the row {quoted(cells)} does not fit the header's columns")
    for column in (*layout.tags, *layout.tokens):
        if is_printed(values[column]):
            return _broken(row, f"the cell {quoted(values[column])} is no whole list")
        if is_blank(values[column]):
            values[column] = None
    if layout.spaced_tokens_name:
        words = values.pop((layout.tokens or layout.texts)[0])
        values[layout.spaced_tokens_name] = _split(words)
        values[layout.tags[0]] = _split(values[layout.tags[0]])
    return row


def _broken(row: Row, cause: str) -> Row:
    return Row(row.origin, state="broken", cause=cause)


def _are_spaced_tags(cell: object) -> bool:
    tags = cell.split() if isinstance(cell, str) else []
    return len(tags) > 2 and all(split_tag(tag)[0] for tag in tags)


def _split(cell: object) -> object:
    return cell if isinstance(cell, list) else str(cell or "").split()
