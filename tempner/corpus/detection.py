"""The table of formats, and the choice among them."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Protocol

from tempner.core.errors import TempnerError, did_you_mean
from tempner.corpus.datasets import btc, conll2003, jnlpba, ttc, tweetner7
from tempner.corpus.finding import input_files
from tempner.corpus.formats import (
    bioc,
    brat,
    conll,
    docbin,
    doccano,
    entity_table,
    hipe,
    json_rows,
    label_studio,
    prodigy,
    pubtator,
    table,
    tagged_lines,
    token_lists,
    token_spans,
    ubiai,
    unread,
    webanno,
)
from tempner.corpus.inputs import InputFile
from tempner.corpus.notes import quoted
from tempner.corpus.records import FileRecords, Reading, Record


class FileFormat(Protocol):
    """A module of `formats`."""

    def recognises(self, file: InputFile) -> bool:
        """Return whether a file looks like this format."""

    def read(self, file: InputFile) -> Iterator[Record]:
        """Yield a record for each annotation of each document."""


FILE_FORMATS: dict[str, FileFormat] = {
    "spacy": docbin,
    "hipe": hipe,
    "webanno": webanno,
    "pubtator": pubtator,
    "bioc": bioc,
    "label-studio": label_studio,
    "ubiai": ubiai,
    "token-spans": token_spans,
    "tokens": token_lists,
    "prodigy": prodigy,
    "doccano": doccano,
    "entity-table": entity_table,
    "table": table,
    "tagged-lines": tagged_lines,
    "conll": conll,
}
"""Each file stands alone. The first format that recognises it reads it."""

CORPUS_FORMATS: dict[str, Callable[[Sequence[Path], Reading], Iterator[FileRecords]]] = {
    "btc": btc.read,
    "jnlpba": jnlpba.read,
    "ttc": ttc.read,
    "tweetner7": tweetner7.read,
    "conll2003": conll2003.read,
}
"""The files are read together."""

_ALIASES = {
    "csv": "table",
    "tsv": "table",
    "xlsx": "table",
    "conllu": "conll",
    "gliner": "token-spans",
    "parquet": None,
    "brat": None,
    "json": None,
    "jsonl": None,
}

_TAG_IN_TEXT = re.compile(r"(?m)[\s|/,;](?:O|[BI]-\w+)[ \t]*$|[|/]O ")
_SAMPLED_CHARACTERS = 100_000


def batches(paths: Sequence[Path], reading: Reading) -> Iterator[FileRecords]:
    """Yield the records of these files and folders, in batches that are judged together."""
    name = _format_name(paths, reading.options.format)
    if name in CORPUS_FORMATS:
        yield from CORPUS_FORMATS[name](paths, reading)
        return
    standoff, others = brat.separate(input_files(paths, reading))
    yield from brat.read(standoff, reading)
    corpus_suffixes = {_suffix(file) for file in standoff}
    without_labels = []
    for file in others:
        is_named_by_user = file.path in paths and file.is_on_disk
        if file.kind == "text" and (not file.text or file.text.isspace()):
            reading.notes.add("empty file ignored", file.name, kind="ignored")
        elif is_named_by_user or _may_hold_labels(file):
            corpus_suffixes.add(_suffix(file))
            yield _batch(file, name)
        else:
            without_labels.append(file)
    for file in without_labels:
        # One that is named like the corpus's files may have lost its labels, and is no stray.
        if corpus_suffixes and _suffix(file) not in corpus_suffixes - {".txt"}:
            reading.notes.add("file without labels ignored", file.name, kind="ignored")
        else:
            yield _batch(file, name)


def _format_name(paths: Sequence[Path], given: str | None) -> str | None:
    """Return the format of all the files, or None if each is to be detected."""
    name = _ALIASES.get(given or "", given)
    if name is not None:
        if name not in FILE_FORMATS and name not in CORPUS_FORMATS:
            remedy = did_you_mean(name, [*FILE_FORMATS, *CORPUS_FORMATS])
            raise TempnerError(f"there is no format {name!r}", remedy=remedy)
        return name
    if len(paths) == 1 and btc.recognises(paths[0]):
        return "btc"
    if len(paths) == 1 and jnlpba.recognises(paths[0]):
        return "jnlpba"
    if tweetner7.recognises(paths):
        return "tweetner7"
    return None


def _suffix(file: InputFile) -> str:
    return PurePosixPath(file.name).suffix.lower()


def _shows_tags(file: InputFile) -> bool:
    return bool(_TAG_IN_TEXT.search(file.text, 0, _SAMPLED_CHARACTERS))


def _may_hold_labels(file: InputFile) -> bool:
    """Return whether a file may be more than a list of sources, a note or some settings."""
    if file.kind != "text" or _shows_tags(file) or unread.refusal(file):
        return True
    detected = format_of(file)
    if detected is doccano:  # It takes any JSON.
        rows = json_rows.sample(file)
        return not rows or any(row.text() is not None or row.all("tags") for row in rows)
    if detected is conll:  # It takes any two columns. Here their tags could only be numbers.
        return any(line.rstrip()[-1:].isdecimal() for _, line in file.lines())
    return detected is not None


def _batch(file: InputFile, name: str | None) -> FileRecords:
    # Every table is called one, whether its rows are tokens, entities or documents.
    if name == "table" and (json_rows.has_rows(file) or entity_table.recognises(file)):
        name = None
    file_format = FILE_FORMATS[name] if name else format_of(file)
    # Any two words in a line pass for CoNLL.
    is_doubtful = name is None and file_format is conll and not _shows_tags(file)
    if is_doubtful and unread.refusal(file):
        file_format = None
    if file_format is None:
        raise unread.refusal(file) or _unrecognised(file)
    try:
        records = list(file_format.read(file))
    except TempnerError as error:
        # Any JSON passes for Doccano's, whose message would miss the point.
        if name is None and file_format is doccano and json_rows.is_json(file):
            raise unread.refusal(file) or error from None
        raise
    file.release()
    return FileRecords(file.name, records)


def format_of(file: InputFile) -> FileFormat | None:
    """Return the first format that recognises a file, or None."""
    return next((known for known in FILE_FORMATS.values() if known.recognises(file)), None)


def _unrecognised(file: InputFile) -> TempnerError:
    number, line = next((number, line) for number, line in file.lines() if line.strip())
    return TempnerError(
        f"{quoted(line)} is in no format that tempner recognises",
        where=file.at(number),
        remedy="A table needs a header like id,date,token,tag, or --tokens-field and --tags-field; "
        f"otherwise pass --format with one of: {', '.join(FILE_FORMATS)}.",
    )
