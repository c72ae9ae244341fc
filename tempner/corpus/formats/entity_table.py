"""A table with a row for each entity: the whole text, a type, and the entity's words or offsets."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from tempner.corpus.formats.json_spans import text_span
from tempner.corpus.formats.label_maps import LabelMap
from tempner.corpus.inputs import InputFile
from tempner.corpus.notes import quoted
from tempner.corpus.options import ReadOptions
from tempner.corpus.records import InvalidDocument, Record, TextSpan
from tempner.corpus.rows import sheets
from tempner.corpus.rows.field_names import names_for, plain_name
from tempner.corpus.rows.fields import Fields, as_name, is_blank
from tempner.text.mentions import mentions_of
from tempner.text.sameness import without_spaces

_SAMPLED_ROWS = 200
_TYPE_NAMES = ("entity_type", "entity_label", "type", "label", "tag", "ner", "category")
_WORDS_NAMES = ("entity_text", "mention", "entity", "span", "surface", "word", "token", "name")
_START_NAMES = ("start", "start_offset", "start_char", "begin")
_END_NAMES = ("end", "end_offset", "end_char")


class _Columns(NamedTuple):
    text: int
    type: int
    words: int | None
    start: int | None
    end: int | None


class _EntityRow(NamedTuple):
    record: Record
    """With the text, id and date, and without spans."""
    type: object
    words: str | None
    start: object
    end: object

    @property
    def is_entity(self) -> bool:
        """Return False for a row that only says that its text has no entity."""
        if is_blank(self.type):
            return bool(self.words) or not is_blank(self.start)
        return as_name(self.type) not in ("O", "o")


def recognises(file: InputFile) -> bool:
    """Return whether rows repeat a text beside words or offsets that cover only a part of it."""
    for sheet, header, columns in _tables(file):
        sample = [cells for _, cells in islice(sheet.rows, _SAMPLED_ROWS) if cells != header]
        if _cover_a_part(sample, columns):
            return True
    return False


def read(file: InputFile) -> Iterator[Record]:
    """Yield a record for each text, with the entities of all rows of that text, id and date."""
    labels = LabelMap(file)
    for sheet, header, columns in _tables(file):
        documents: dict[object, list[_EntityRow]] = {}
        for number, cells in sheet.rows:
            if cells == header or all(map(is_blank, cells)):
                continue
            origin = f"{sheet.name}:{number}"
            with file.reading.document_at(origin):
                row = _entity_row(cells, header, columns, origin, file)
                record = row.record
                words = without_spaces(record.text or "")
                dates = str((record.date, record.date_candidates))
                key = (record.id, dates, record.annotator, words)
                documents.setdefault(key, []).append(row)
        for rows in documents.values():
            record = rows[0].record
            entities = [row for row in rows if row.is_entity]
            with file.reading.document_at(record.origin, (record.text or "").split(), entities):
                record.spans = _spans(record, entities, labels, file)
                yield record


def _tables(file: InputFile) -> Iterator[tuple[sheets.Sheet, list[object], _Columns]]:
    """Yield each sheet that has a fitting header, with its rows from below the header."""
    options = file.reading.options
    for sheet in sheets.sheets_of(file, lambda cells: _columns(cells, options)):
        for _, cells in islice(sheet.rows, sheets.HEADER_WITHIN):
            if columns := _columns(cells, options):
                yield sheet, cells, columns
                break


def _columns(header: Sequence[object], options: ReadOptions) -> _Columns | None:
    headings = [plain_name(cell[:100]) if isinstance(cell, str) else "" for cell in header]

    def column(names: Iterable[str]) -> int | None:
        return next((headings.index(name) for name in names if name in headings), None)

    text = column(names_for("text", options))
    entity_type = column(names_for("tags", options) if options.tags_field else _TYPE_NAMES)
    words = column(names_for("tokens", options) if options.tokens_field else _WORDS_NAMES)
    start, end = column(_START_NAMES), column(_END_NAMES)
    if start is None or end is None:
        start = end = None
    if text is None or entity_type is None or (words is None and start is None):
        return None
    return _Columns(text, entity_type, words, start, end)


def _cell(cells: Sequence[object], column: int | None) -> object:
    return cells[column] if column is not None and column < len(cells) else None


def _cover_a_part(rows: Sequence[Sequence[object]], columns: _Columns) -> bool:
    """Return whether most texts are covered in part. Rows of tokens would cover them wholly."""
    in_part = otherwise = 0
    for text, group in groupby(rows, lambda cells: _cell(cells, columns.text)):
        if not isinstance(text, str) or is_blank(text):
            continue
        same_text = list(group)
        pieces = [_words_in(text, cells, columns) for cells in same_text]
        covered = len(without_spaces("".join(pieces)))
        outside = [cells for cells in same_text if as_name(_cell(cells, columns.type)) == "O"]
        if covered and covered < len(without_spaces(text)) and len(outside) <= 1:
            in_part += 1
        elif any(not is_blank(_cell(cells, columns.type)) for cells in same_text):
            otherwise += 1
    return in_part > otherwise


def _words_in(text: str, cells: Sequence[object], columns: _Columns) -> str:
    """Return the words of the text that a row stands for, or nothing if they are not in it."""
    if columns.words is not None:
        words = as_name(_cell(cells, columns.words)) or ""
        return words if words in text else ""
    start, end = as_name(_cell(cells, columns.start)), as_name(_cell(cells, columns.end))
    try:
        return text[int(float(start or "")) : int(float(end or ""))]
    except (ValueError, OverflowError):
        return ""


def _entity_row(
    cells: list[object],
    header: list[object],
    columns: _Columns,
    origin: str,
    file: InputFile,
) -> _EntityRow:
    is_short = len(cells) <= columns.type and file.kind == "text"
    if is_short or not all(map(is_blank, cells[len(header) :])):
        raise InvalidDocument(f"the row {quoted(cells)} does not fit the header's columns")
    text = _cell(cells, columns.text)
    if is_blank(text):
        raise InvalidDocument(f"the row {quoted(cells)} has no text", "Repeat it in every row")
    named = {str(heading): _cell(cells, column) for column, heading in enumerate(header)}
    record = Fields(named, file.reading.options).record(origin)
    record.text = str(text)
    return _EntityRow(
        record,
        type=_cell(cells, columns.type),
        words=as_name(_cell(cells, columns.words)),
        start=_cell(cells, columns.start),
        end=_cell(cells, columns.end),
    )


def _spans(
    record: Record, rows: Sequence[_EntityRow], labels: LabelMap, file: InputFile
) -> list[TextSpan]:
    spans = []
    unplaced: dict[str, list[_EntityRow]] = {}
    for row in rows:
        if is_blank(row.type):
            raise InvalidDocument("this row's entity has no type", origin=row.record.origin)
        if not is_blank(row.start):
            if row.record.text != record.text:
                cause = f"the text differs in its spaces from that of {record.origin}"
                raise InvalidDocument(cause, origin=row.record.origin)
            given = {"start": row.start, "end": row.end, "label": row.type, "text": row.words}
            spans.append(text_span(given, labels))
        elif row.words:
            unplaced.setdefault(row.words, []).append(row)
        else:
            cause = f"the entity of type {quoted(row.type)} has neither words nor offsets"
            raise InvalidDocument(cause, origin=row.record.origin)
    text = record.text or ""
    taken: set[int] = set()
    # Longer names first, so that `Eskel` is not found inside `Port Eskel`.
    for words in sorted(unplaced, key=len, reverse=True):
        mentions = [mention for mention in mentions_of(words, text) if taken.isdisjoint(mention)]
        types = [labels.name(row.type) for row in unplaced[words]]
        if not mentions or (len(mentions) != len(types) and len(set(types)) > 1):
            raise InvalidDocument(
                f"the entity {quoted(words)} has {len(types)} row(s), and stands {len(mentions)} "
                "time(s) in its text",
                "Correct it or add the columns start and end",
                origin=unplaced[words][0].record.origin,
            )
        if len(mentions) != len(types):
            message = "entity without offsets labelled wherever its words stand"
            file.reading.notes.add(message, record.origin, words, kind="assumed")
            types = [types[0]] * len(mentions)
        for mention, entity_type in zip(mentions, types, strict=True):
            spans.append(TextSpan(mention.start, mention.stop, entity_type))
            taken.update(mention)
    return spans
