"""CoNLL and CoNLL-U: a token per line, a blank line after each sentence, and comments."""

import re
import sys
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from tempner.corpus.formats.conll_columns import (
    CONLLU_WIDTH,
    DOCUMENT_START,
    NO_WORD,
    SETTING,
    Layout,
    cells_of,
    features_of,
    is_tag,
    width_without_outside,
)
from tempner.corpus.formats.label_maps import LabelMap
from tempner.corpus.inputs import InputFile
from tempner.corpus.options import ReadOptions
from tempner.corpus.records import Record
from tempner.corpus.rows.field_names import USUAL_NAMES, names_for, plain_name
from tempner.corpus.rows.fields import Fields

_BRACKETED_DATE = re.compile(r"[\[(](\d{4}-\d\d(?:-\d\d)?)[\])]")
_DOCUMENT_IDS = ("newdoc_id", "doc_id", "document_id")
_SENTENCE_IDS = ("sent_id", "sentence_id")
_NAMING_KEYS = {*_DOCUMENT_IDS, *_SENTENCE_IDS, *USUAL_NAMES["id"], *USUAL_NAMES["source"]}
# The keys of comments that hold the sentence, in its own language or another.
_PROSE_KEY = re.compile(r"text|sentence(?!_id)|transl|gloss|english|orig")
_SAMPLED_LINES = 500


@dataclass
class _Sentence:
    comments: dict[str, str] = field(default_factory=dict)
    opens_document: bool = False
    lines: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)

    def add(self, line: int, cells: list[str]) -> None:
        """Keep a token's row, with the number of its line."""
        self.lines.append(line)
        self.rows.append(cells)


def recognises(file: InputFile) -> bool:
    """Return whether most of the first lines have the same columns, with tags among them."""
    rows = [cells_of(line) for _, line in islice(file.lines(), _SAMPLED_LINES) if line.strip()]
    if width_without_outside(rows):
        return True
    widths = Counter(len(cells) for cells in rows if not cells[0].startswith("#"))
    width = max(widths, key=widths.__getitem__, default=2)
    tagged = any(is_tag(cell) or cell.isdecimal() for cells in rows for cell in cells[1:])
    return width > 1 and 2 * widths[width] >= widths.total() and (tagged or width == 2)


def read(file: InputFile) -> Iterator[Record]:
    """Yield a record for each sentence. A date or source lasts until a comment gives another."""
    options, layout, labels = file.reading.options, Layout(file), LabelMap(file)
    lasting = {*names_for("date", options), *names_for("source", options)}
    inherited: dict[str, str] = {}
    parent = None
    for sentence in _sentences(file, layout):
        origin, comments = file.at(sentence.lines[0]), sentence.comments
        document_id = next((comments[key] for key in _DOCUMENT_IDS if key in comments), None)
        if sentence.opens_document or document_id:
            parent = document_id or origin
        if comments.keys() & lasting:
            inherited = {key: value for key, value in comments.items() if key in lasting}
        elif inherited:
            message = "sentence given the date or source of the one before"
            file.reading.notes.add(message, origin, kind="assumed")
        last_cells = (cells[-1] for cells in sentence.rows)
        with file.reading.document_at(origin, sentence.rows, last_cells):
            fields = Fields(inherited | _with_sentence_id(comments, options), options)
            record = fields.record(origin)
            pairs = list(map(layout.token_and_tag, sentence.lines, sentence.rows))
            record.tokens = [sys.intern(token) for token, _ in pairs]
            record.tags = labels.names([tag for _, tag in pairs])
            record.tag_lines = array("L", sentence.lines)
            record.text = _raw_text(sentence, record, layout)
            record.parent = parent
            yield record


def _with_sentence_id(comments: dict[str, str], options: ReadOptions) -> dict[str, str]:
    """Return the comments with the sentence's id as `id`, which then outranks its document's."""
    renamed = {"id" if key in _SENTENCE_IDS else key: value for key, value in comments.items()}
    if options.id_field or "id" not in renamed:
        return renamed
    return {key: value for key, value in renamed.items() if key not in _DOCUMENT_IDS}


def _raw_text(sentence: _Sentence, record: Record, layout: Layout) -> str | None:
    """Return the text that a comment gives, or else the one that CoNLL-U's `SpaceAfter` shows."""
    key = plain_name(layout.file.reading.options.text_field or "text")
    if sentence.comments.get(key):
        return sentence.comments[key]
    if layout.width < CONLLU_WIDTH:
        return None
    touch_next = [
        features_of(cells[CONLLU_WIDTH - 1]).get("SpaceAfter") == "No" for cells in sentence.rows
    ]
    if not any(touch_next):
        return None
    pairs = zip(record.tokens, touch_next, strict=True)
    return "".join(token if touches else f"{token} " for token, touches in pairs).rstrip(" ")


def _sentences(file: InputFile, layout: Layout) -> Iterator[_Sentence]:
    sentence = _Sentence()
    is_conllu = layout.width >= CONLLU_WIDTH
    for number, line in file.lines():
        cells = cells_of(line)
        is_ordinary = len(cells) == layout.width and not cells[0].startswith(("#", "-"))
        if is_ordinary and sentence.rows and not is_conllu:
            sentence.add(number, cells)  # Most lines.
            continue
        is_comment = bool(cells) and layout.is_comment(line, cells)
        settings = _settings_in(line) if is_comment else {}
        dated = _date_in(line) if is_comment else None
        opens_document = bool(cells) and cells[0].upper() == DOCUMENT_START
        if sentence.rows and (not cells or settings or dated or opens_document):
            yield sentence
            sentence = _Sentence()
        if opens_document:
            sentence.opens_document = True
        elif settings or dated:
            sentence.comments |= settings
            if dated:
                sentence.comments.setdefault("date", dated)
        elif is_conllu and cells and NO_WORD.fullmatch(cells[0]):
            continue
        elif is_comment or (not sentence.rows and _is_heading(cells)):
            message = "comment or heading line ignored"
            file.reading.notes.add(message, file.at(number), line, kind="ignored")
        elif cells:
            lost_token = line[0] in " \t" and len(cells) == layout.width - 1
            sentence.add(number, ["", *cells] if lost_token else cells)
    if sentence.rows:
        yield sentence


def _settings_in(comment: str) -> dict[str, str]:
    setting = SETTING.match(comment)
    if not setting:
        return {}
    key, value = plain_name(setting["key"]), setting["value"].strip()
    return {key: value if _PROSE_KEY.search(key) else value.strip("[]")}


def _date_in(comment: str) -> str | None:
    """Return a date in brackets, unless it is a part of the sentence or of some other value."""
    dated = _BRACKETED_DATE.search(comment)
    if not dated:
        return None
    if setting := SETTING.match(comment):
        key, is_whole_value = plain_name(setting["key"]), setting["value"].strip() == dated[0]
        if _PROSE_KEY.search(key):
            return None
        if setting["sign"] == "=" and key not in _NAMING_KEYS and not is_whole_value:
            return None
    return dated[1]


def _is_heading(cells: list[str]) -> bool:
    return (
        len(cells) > 1
        and plain_name(cells[0]) in USUAL_NAMES["tokens"]
        and plain_name(cells[-1]) in USUAL_NAMES["tags"]
    )
