"""A file of predictions as rows, whichever format it is in."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.corpus.annotations.offsets import CODE_POINTS, Counting, counting_of
from tempner.corpus.finding import input_files
from tempner.corpus.formats import bioc, entity_table, ubiai
from tempner.corpus.inputs import InputFile
from tempner.corpus.options import ReadOptions
from tempner.corpus.reading import read_corpus
from tempner.corpus.records import InvalidDocument, Reading, Record, TextSpan
from tempner.corpus.rows.fields import Fields, as_name, is_blank
from tempner.corpus.rows.reader import has_rows, valid_rows
from tempner.corpus.rows.texts import is_corpus
from tempner.predictions.alignment import character_spans
from tempner.taggers.opening import Opening
from tempner.taggers.prediction_fields import is_list_of_tags, last_tag_column, predictions_field
from tempner.taggers.spans import given_spans
from tempner.text.whole import whole_texts

# The other reading options describe the gold labels, or their dates.
_SHARED_OPTIONS = {"encoding", "sheet", "offsets", "label_map", "skip_invalid", "token_column"}
_SHARED_FIELDS = ("id_field", "text_field", "tokens_field", "tags_field")
_WITHOUT_A_FIELD_OF_SPANS = (bioc, entity_table, ubiai)
_ID_OR_TEXT = "Give each row its document's id or text, and its spans under `entities`."


@dataclass(frozen=True, slots=True)
class PredictedRow:
    origin: str
    id: str | None
    text: str | None
    entities: object
    candidates: object = None
    counting: Counting = CODE_POINTS


def reading_for(options: ReadOptions | None) -> Reading:
    """Return a reading with those of a corpus's options that hold for its predictions too."""
    shared = options.model_dump(include={*_SHARED_OPTIONS, *_SHARED_FIELDS}) if options else {}
    # The finest cuts, so that spans stay as they were predicted.
    return Reading(ReadOptions(**shared, twitter=False, allow_implausible=True, reviewed=True))


def read_predicted_rows(path: Path, opening: Opening, reading: Reading) -> list[PredictedRow]:
    """Return a row for each text in a file or folder, with its spans as they were written."""
    files = input_files([path], reading)
    if any(file.kind == "docbin" or file.name.endswith(".ann") for file in files):
        return _from_corpus(path, reading, reading.options)
    found: list[PredictedRow] = []
    for file in files:
        if not has_rows(file):
            if not file.text.strip():
                continue
            _refuse_bare_lists(file)
            column = opening.predictions_column or last_tag_column(file)
            return _from_corpus(path, reading, reading.options, opening.predictions_field, column)
        if any(known.recognises(file) for known in _WITHOUT_A_FIELD_OF_SPANS):
            return _from_corpus(path, reading, reading.options, opening.predictions_field)
        origins, rows = _rows_of(file)
        if not rows:
            continue
        field = predictions_field(rows, _named_field(rows[0], opening, file), file)
        if is_corpus(file) or _counts_tokens(rows, field):
            return _from_corpus(path, reading, rows[0].options, field)
        predicted = _predicted_rows(origins, rows, field, reading)
        found += _with_counting(list(predicted), file)
    if not found:
        raise TempnerError("holds no predictions", where=path, remedy=_ID_OR_TEXT)
    return found


def _refuse_bare_lists(file: InputFile) -> None:
    start = "".join(file.text[:100].split())
    if start.startswith(("[{", "[[", "[]")):
        cause = "has lists of spans with no id or text, which cannot be joined to documents"
        raise TempnerError(cause, where=file.name, remedy=_ID_OR_TEXT)


def _rows_of(file: InputFile) -> tuple[list[str], list[Fields]]:
    """Return each row's place and fields. A field that only the corpus has is not looked for."""
    try:
        rows = list(valid_rows(file))
    except TempnerError:
        if file.kind == "text" and all(line.startswith("[") for line in file.text.split("\n")[:2]):
            _refuse_bare_lists(file)
        raise
    options = file.reading.options
    fields = [Fields.around_text(row.values, options) for row in rows]
    named = {name: getattr(options, name) for name in _SHARED_FIELDS if getattr(options, name)}
    absent = [name for name in named if all(row.get(named[name]) is None for row in fields)]
    options = options.model_copy(update=dict.fromkeys(absent))
    # Label Studio's predictions lie outside the envelope that holds the text.
    whole = (
        Fields({**row.values, **inner.row}, options)
        for row, inner in zip(rows, fields, strict=True)
    )
    return [row.origin for row in rows], list(whole)


def _named_field(first: Fields, opening: Opening, file: InputFile) -> str | None:
    column, headings = opening.predictions_column, list(first.row)
    if opening.predictions_field or column is None:
        return opening.predictions_field
    if not 1 <= column <= len(headings):
        cause = f"has {len(headings)} columns, and --predictions-column is {column}"
        raise TempnerError(cause, where=file.name)
    return str(headings[column - 1])


def _tokens(row: Fields) -> list[str] | None:
    lists = (*row.all("tokens"), *row.all("text"))
    return next((list(map(str, tokens)) for tokens in lists if is_list_of_tags(tokens)), None)


def _counts_tokens(rows: Sequence[Fields], field: str) -> bool:
    """Return whether the field has a tag for each token, or spans that may count tokens."""
    any_spans = False
    for row in rows:
        value, tokens = row.get(field), _tokens(row)
        if tokens is None or is_blank(value):
            continue
        if is_list_of_tags(value):
            return True
        with suppress(InvalidDocument):
            for span in given_spans(value):
                if span.surface is not None or span.end > len(tokens):
                    return False
                any_spans = True
    return any_spans


def _predicted_rows(
    origins: Sequence[str], rows: Sequence[Fields], field: str, reading: Reading
) -> Iterator[PredictedRow]:
    for origin, row in zip(origins, rows, strict=True):
        text, tokens = row.text(), _tokens(row)
        if text is None and tokens:
            text = " ".join(tokens)
        ids = (as_name(value) for value in row.all("id"))
        document = next(filter(None, ids), None)
        if document is None and text is None:
            raise TempnerError("has no id and no text", where=origin, remedy=_ID_OR_TEXT)
        entities = _parsed(row.get(field))
        if is_blank(entities):
            message = f"row without {field!r} read as having no entities"
            reading.notes.add(message, origin, kind="assumed")
            entities = []
        yield PredictedRow(origin, document, text, entities, _parsed(row.get("candidates")))


def _parsed(value: object) -> object:
    """A language model's answer is often kept as the text that it was, fence and all."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value.strip().strip("`").removeprefix("json"))
    return None if is_blank(value) else value


def _with_counting(rows: Sequence[PredictedRow], file: InputFile) -> list[PredictedRow]:
    """Return the rows with the unit of offsets that the options name, or else that fits best."""
    if file.reading.options.offsets:
        counting = Counting(file.reading.options.offsets)
    else:
        counting = counting_of(map(_as_record, rows))
        if counting != CODE_POINTS:
            message = f"file whose offsets fit {counting} read that way"
            file.reading.notes.add(message, file.name, kind="assumed")
    return [replace(row, counting=counting) for row in rows]


def _as_record(row: PredictedRow) -> Record:
    record = Record(row.origin, text=row.text)
    with suppress(InvalidDocument):  # It is refused when its document is asked for.
        placed = (span for span in given_spans(row.entities) if span.start is not None)
        record.spans = [TextSpan(s.start, s.end, s.label, s.surface) for s in placed]
    return record


def _from_corpus(
    path: Path,
    reading: Reading,
    options: ReadOptions,
    field: str | None = None,
    column: int | None = None,
) -> list[PredictedRow]:
    """Return the rows of a format that only a corpus's readers know. It has no scores."""
    options = options.model_copy(update={"tags_field": field, "tag_column": column})
    try:
        corpus = read_corpus([path], options, dated=False)
    except TempnerError as error:
        # The corpus's flags would move the gold labels too.
        remedy = (error.remedy or "").replace("--tag-column", "--predictions-column")
        remedy = remedy.replace("--tags-field", "--predictions-field")
        raise TempnerError(error.cause, where=error.where, remedy=remedy) from error
    reading.notes = corpus.notes
    rows = []
    for document, _ in whole_texts(corpus.documents):
        spans = character_spans(document.spans, document).spans
        rows.append(PredictedRow(document.origin or document.id, document.id, document.text, spans))
    return rows
