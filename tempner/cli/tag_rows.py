"""The rows that `tempner tag` reads, and what it writes for each."""

import io
import os
import stat
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, cast

from tempner.core.errors import TempnerError
from tempner.core.files import files_under
from tempner.corpus.finding import piped_files
from tempner.corpus.inputs import InputFile
from tempner.corpus.options import ReadOptions
from tempner.corpus.records import Reading
from tempner.corpus.rows import texts
from tempner.corpus.rows.reader import Form, RowReader
from tempner.corpus.rows.row import Row, Values
from tempner.predictions.shape import Prediction
from tempner.taggers.entities import Entity, as_json, entities_in
from tempner.text.passages import Passage, passage_from_tokens
from tempner.text.tokenising import whole_characters
from tempner.text.whole import whole_texts

TAGGED_TEXT = "tagged_text"
"""Is added to a cut-off tweet, since its offsets count in a text that its text field lacks."""


@dataclass(slots=True)
class RowToTag:
    passage: Passage
    values: Values | None
    """None if nothing is to be written for it."""
    source: texts.RowText | None = None

    @property
    def text(self) -> str:
        """Return the text in which the entities' offsets count."""
        if self.source is None or self.source.original is None:
            return self.passage.text
        return self.source.original

    def entities(self, prediction: Prediction) -> list[Entity]:
        """Return the predicted entities, placed in the text as the row has it."""
        entities = entities_in(self.passage, prediction)
        if self.source is None or self.text == self.passage.text:
            return entities
        placed = []
        for entity in entities:
            start, end = entity.start, entity.end
            if self.source.plain is not None:
                start, end = self.source.plain.starts[start], self.source.plain.ends[end - 1]
            placed.append(replace(entity, start=start, end=end, text=self.text[start:end]))
        return placed

    def tagged(self, prediction: Prediction, output_field: str) -> Values:
        """Return the row with its entities."""
        added: Values = {}
        if self.source is not None and self.source.was_cut_off:
            added[TAGGED_TEXT] = self.text
        added[output_field] = list(map(as_json, self.entities(prediction)))
        return (self.values or {}) | added


class RowsToTag:
    """All but a live pipe is read through at once, so that a bad row leaves no partial output."""

    def __init__(
        self,
        path: Path | None,
        options: ReadOptions,
        form: Form | None,
        output_field: str,
        opened: ExitStack,
    ) -> None:
        self._form, self._output_field = form, output_field
        self._reading = Reading(options)
        self.notes = self._reading.notes
        self._documents: list[RowToTag] = []
        _refuse_writing_into(path)
        if path is None or not (path.is_file() or path.is_dir()):
            pipe = opened.enter_context(path.open("rb")) if path else sys.stdin.buffer
            name = str(path or "stdin")
            self._files = piped_files(cast("io.BufferedReader", pipe), name, self._reading)
        else:
            [source] = texts.text_sources([path], self._reading, form)
            self._files = list(source.files)
            if source.is_corpus:
                self._documents = _corpus_rows(source, self._reading)
        for file in self._files:
            if not file.is_live:
                deque(
                    self._checked(RowReader(file, form, labels=False), Reading(options)), maxlen=0
                )

    def __iter__(self) -> Iterator[RowToTag]:
        """Yield each row. The last of those that have arrived asks for its answer now."""
        yield from self._documents
        for file in self._files:
            reader = RowReader(file, self._form, labels=False)
            for row, text in self._checked(reader, self._reading):
                found = _to_tag(row, text, file)
                if reader.is_waiting:
                    yield replace(found, passage=replace(found.passage, flush=True))
                elif found.values is not None:
                    yield found

    def _checked(
        self, reader: RowReader, reading: Reading
    ) -> Iterator[tuple[Row, texts.RowText | None]]:
        for row in reader:
            text = texts.text_in(row, reader.file, reading)
            if text is not None and self._output_field in row.values:
                raise TempnerError(
                    f"already has a field {self._output_field!r}, which would be lost",
                    where=row.origin,
                    remedy="Name another with --output-field.",
                )
            yield row, text


def _to_tag(row: Row, text: texts.RowText | None, file: InputFile) -> RowToTag:
    if text is None:
        blank = row.values or {file.reading.options.text_field or "text": ""}
        return RowToTag(Passage(""), blank if row.state == "blank" else None)
    tokens = row.values.get("tokens")
    # Ready tokens give way to a field called `text` or named by the user, and to no other.
    are_tokens = isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)
    if tokens and are_tokens and "text" not in row.values and not file.reading.options.text_field:
        text = texts.RowText([whole_characters(token)[0] for token in tokens])
    if isinstance(text.content, str):
        return RowToTag(Passage(text.content), row.values, text)
    return RowToTag(passage_from_tokens(text.content), row.values)


def _corpus_rows(source: texts.TextSource, reading: Reading) -> list[RowToTag]:
    from tempner.corpus.reading import read_for_text

    rows = []
    for document, passage in whole_texts(read_for_text(source, reading)):
        values: Values = {"id": document.id, "date": document.date}
        if passage.tokens is None:
            rows.append(RowToTag(passage, values | {"text": passage.text}))
        else:
            tokens = list(document.tokens)
            rows.append(RowToTag(passage_from_tokens(tokens), values | {"tokens": tokens}))
    return rows


def _refuse_writing_into(path: Path | None) -> None:
    """After `>> input`, each answer would be read as another row, without end."""
    output = _status_of(sys.stdout)
    if output is None or not stat.S_ISREG(output.st_mode):
        return
    sources = [_status_of(sys.stdin)] if path is None else [f.stat() for f in files_under(path)]
    if any(source and os.path.samestat(source, output) for source in sources):
        raise TempnerError(
            "is the input, and the output is written into it",
            where=path or "stdin",
            remedy="Write the output to another place.",
        )


def _status_of(stream: IO[Any]) -> os.stat_result | None:
    try:
        return os.fstat(stream.fileno())
    except io.UnsupportedOperation:
        return None
