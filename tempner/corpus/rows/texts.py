"""Text whose labels, if any, are ignored: which files have it, and what each row's text is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Literal

from tempner.core.errors import TempnerError
from tempner.corpus.annotations.file_names import date_in_name
from tempner.corpus.finding import input_files
from tempner.corpus.inputs import InputFile
from tempner.corpus.records import InvalidDocument, Reading, Record
from tempner.corpus.rows import markup
from tempner.corpus.rows.field_names import USUAL_NAMES
from tempner.corpus.rows.fields import Fields, is_blank, key_of_text
from tempner.corpus.rows.reader import Form, RowReader
from tempner.corpus.rows.row import Row
from tempner.text.tokenising import whole_characters

WHOLE_TWEET = "cut-off tweet read whole; --text-field text keeps the cut"
_ROWS_TO_FIND_TEXT = 1000
_SAMPLED_ROWS = 20
_TAG = re.compile(r"O|[BIESLU]-\S+|\S+-[BI]")
_TAGGED_WORD = re.compile(r"\S{1,200}[|/](?:O|[BIESLU]-[\w-]{1,50})")
_CONLLU_TABS = 9
_CORPUS_OPENING = re.compile(r"#FORMAT=WebAnno|<\?xml|\d+\|t\||-DOCSTART-|TOKEN\tNE-COARSE")


@dataclass(frozen=True)
class TextSource:
    """Files that are read row by row, or else paths that must be read as a corpus."""

    paths: Sequence[Path]
    files: Sequence[InputFile] = ()
    is_corpus: bool = False
    no_text: TempnerError | None = None
    """What to say if they are no corpus either."""


@dataclass(slots=True)
class RowText:
    content: str | list[str]
    """What a tagger is to read: running text, or ready tokens."""
    original: str | None = None
    """The running text with its markup and halves of characters."""
    plain: markup.PlainText | None = None
    """Where `content` lies in `original`, if that is HTML."""
    was_cut_off: bool = False
    """Whether the text field holds only the start of `original`."""


@dataclass
class _Look:
    """What the first rows of a file show."""

    file: InputFile
    shape: Literal["rows", "lines", "corpus", "no text", "empty"]
    rows: list[Fields] = field(default_factory=list)


def text_sources(
    paths: Sequence[Path],
    reading: Reading,
    form: Form | None = None,
    *,
    names_may_be_absent: bool = False,
) -> Iterator[TextSource]:
    """Yield how the text at these paths is to be read. Empty and stray files are left out."""
    found = Reading(reading.options)
    files = input_files(paths, found)
    by_path: dict[Path, list[InputFile]] = {path: [] for path in paths}
    for file in files:
        by_path[next(path for path in (file.path, *file.path.parents) if path in by_path)] += [file]
    any_rows = False
    for path, members in by_path.items():
        if names_may_be_absent:
            members = list(map(_without_absent_names, members))
        source = _text_source(path, members, found, form)
        any_rows = any_rows or not source.is_corpus
        for file in source.files:
            file.reading = replace(file.reading, notes=reading.notes)
        yield source
    if any_rows:  # A corpus counts its own files.
        reading.notes.extend(found.notes)


def _text_source(
    path: Path, files: Sequence[InputFile], reading: Reading, form: Form | None
) -> TextSource:
    """Return how the text in the files of one path is to be read."""
    if any(file.kind == "docbin" or file.name.endswith(".ann") for file in files):
        return TextSource([path], is_corpus=True)
    looks = [_look(file, form) for file in files]
    if form is None and any(look.shape == "corpus" for look in looks):
        return TextSource([path], is_corpus=True)
    without_text = [look for look in looks if look.shape == "no text"]
    if without_text and all(look.shape in ("no text", "empty") for look in looks):
        return TextSource([path], is_corpus=True, no_text=_no_text(without_text[0]))
    rows_are_dated = any(map(_has_dated_rows, looks))
    kept = []
    for look in looks:
        name = look.file.name
        undated_lines = look.shape == "lines" and not date_in_name(name.rpartition("/")[2])
        if look.shape == "empty" and len(looks) > 1:
            reading.notes.add("empty file ignored", name, kind="ignored")
        elif undated_lines and rows_are_dated:
            reading.notes.add("plain text among dated rows ignored", name, kind="ignored")
        elif look.shape == "no text" and len(look.rows) == 1:
            reading.notes.add("file without text ignored", name, kind="ignored")
        else:
            kept.append(look.file)
    return TextSource([path], kept)


def is_corpus(file: InputFile) -> bool:
    """Return whether only a corpus format can read the file, as with a token per line or row."""
    return file.kind == "docbin" or _look(file, None).shape == "corpus"


def _look(file: InputFile, form: Form | None) -> _Look:
    reader = RowReader(file, form, labels=False)
    if reader.form != "jsonl" and _CORPUS_OPENING.match("\n".join(reader.first_lines).lstrip()):
        return _Look(file, "corpus")
    if reader.form == "text":
        if _has_token_per_line(reader.first_lines) or _has_tagged_words(reader.first_lines):
            return _Look(file, "corpus")
        return _Look(file, "lines" if "".join(reader.first_lines).strip() else "empty")
    rows: list[Fields] = []
    has_text = any_broken = False
    for row in islice(reader, _ROWS_TO_FIND_TEXT):
        any_broken = any_broken or row.state == "broken"
        if row.state == "filled":
            rows.append(Fields.around_text(row.values, file.reading.options))
            has_text = has_text or _content(rows[-1]) is not None
        if has_text and len(rows) >= _SAMPLED_ROWS:
            break
    if reader.form == "table" and _has_token_per_row(rows):
        return _Look(file, "corpus")
    if not has_text and _has_token_per_line(reader.first_lines):
        return _Look(file, "corpus")
    if not rows:
        return _Look(file, "rows" if any_broken else "empty")
    return _Look(file, "rows" if has_text else "no text", rows[:_SAMPLED_ROWS])


def _has_token_per_line(lines: Sequence[str]) -> bool:
    rows = [line for line in lines if line.strip() and not line.startswith("#")]
    widths = [len(row.split()) for row in rows]
    tagged = [
        row.count("\t") == _CONLLU_TABS or any(map(_TAG.fullmatch, row.split())) for row in rows
    ]
    if len(rows) < 2:
        return False
    usual_width = max(widths, key=widths.count)
    in_columns = usual_width > 1 and widths.count(usual_width) > 0.8 * len(rows)
    return in_columns and sum(tagged) > 0.8 * len(rows)


def _has_tagged_words(lines: Sequence[str]) -> bool:
    words = " ".join(lines).split(maxsplit=_ROWS_TO_FIND_TEXT)
    return sum(bool(_TAGGED_WORD.fullmatch(word)) for word in words) > 0.8 * len(words)


def _has_token_per_row(rows: Sequence[Fields]) -> bool:
    if not rows or not rows[0].all("tags") or any(row.lists("tokens") for row in rows):
        return False
    if not rows[0].all("text"):
        return bool(rows[0].all("tokens"))
    tags = [str(row.all("tags")[0]) for row in rows if row.all("tags")]
    texts_are_words = all(len((row.text() or "").split()) <= 1 for row in rows)
    # A column like `sentence` may only number the tokens beside it.
    return texts_are_words and (bool(rows[0].all("tokens")) or any(map(_TAG.fullmatch, tags)))


def _has_dated_rows(look: _Look) -> bool:
    if look.shape != "rows":
        return False
    return bool(date_in_name(look.file.name)) or any(row.all("date") for row in look.rows)


def _no_text(look: _Look) -> TempnerError:
    fields = look.rows[-1]
    nested = fields.nested_field("text")
    return TempnerError(
        f"has no rows with a text: {fields.missing('text').cause}",
        where=look.file.name,
        remedy=f"Give JSON or a table with a header, and pass --text-field {nested or 'NAME'}.",
    )


def _without_absent_names(file: InputFile) -> InputFile:
    """Return the file, to be read without the named fields that its first rows do not have."""
    options = file.reading.options
    named = [role for role in USUAL_NAMES if getattr(options, f"{role}_field")]
    if not named or file.kind == "docbin":
        return file
    rows = _look(file, None).rows
    absent = [f"{role}_field" for role in named if not any(row.all(role) for row in rows)]
    options = options.model_copy(update=dict.fromkeys(absent))
    return replace(file, reading=replace(file.reading, options=options))


def _content(fields: Fields) -> str | list[object] | None:
    """Return the text or the tokens. A text field that holds null has an empty text."""
    text = fields.text()
    if text is not None:
        return text
    lists = fields.lists("tokens") + (fields.lists("text") if fields.all("text") else [])
    for tokens in lists:
        if all(type(token) in (str, int) for token in tokens):
            return tokens
    found = fields.all("text")
    return "" if found and all(map(is_blank, found)) else None


def text_in(row: Row, file: InputFile, reading: Reading) -> RowText | None:
    """Return the row's text. A row that has none to give is refused, or counted in `reading`."""
    if not row.is_usable(reading):
        return None
    options = file.reading.options
    key = key_of_text(tuple(row.values), options.text_field)
    content = row.values[key] if key else None
    was_cut_off = False
    if not (content and isinstance(content, str)):
        fields = Fields.around_text(row.values, options)
        content, was_cut_off = _content(fields), fields.is_cut_off()
        if content is None:
            reading.refuse_or_skip(fields.missing("text"), row.origin, (), ())
            return None
    if isinstance(content, list):
        return RowText([_whole(str(token), row.origin, reading) for token in content])
    if was_cut_off:
        reading.notes.add(WHOLE_TWEET, row.origin, kind="repaired")
    text = _whole(content, row.origin, reading)
    is_html = markup.is_html(text) if options.html is None else options.html
    if not is_html:
        if options.html is None and markup.has_elements(text):
            message = "text with tags of HTML in it read as it is; --html removes them"
            reading.notes.add(message, row.origin)
        return RowText(text, content, None, was_cut_off)
    if options.html is None:
        message = "text in HTML read without its markup; --no-html keeps it"
        reading.notes.add(message, row.origin, kind="repaired")
    plain = markup.without_markup(text)
    return RowText(plain.text, content, plain, was_cut_off)


def _whole(text: str, origin: str, reading: Reading) -> str:
    if text.isascii():
        return text
    whole, halves = whole_characters(text)
    if halves:
        message = "half of a character replaced by U+FFFD"
        reading.notes.add(message, origin, count=halves, kind="repaired")
    return whole


def records(file: InputFile, reading: Reading) -> Iterator[Record]:
    """Yield a record without entities for each row. Its text or tokens may be blank."""
    for row in RowReader(file, labels=False):
        text = text_in(row, file, reading)
        if text is None:
            continue
        try:
            record = Fields.around_text(row.values, file.reading.options).record(row.origin)
        except InvalidDocument as fault:
            reading.refuse_or_skip(fault, row.origin, (), ())
            continue
        if isinstance(text.content, str):
            record.text = text.content
        else:
            record.tokens, record.tags = text.content, ["O"] * len(text.content)
        yield record
