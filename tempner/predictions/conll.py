"""Anyone's predictions, as conlleval reads them: a token a line, ending in `gold predicted`."""

import glob
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.core.files import files_under
from tempner.corpus.annotations.schemes import is_prefixed, prefixes_first, split_tag
from tempner.corpus.inputs import InputFile
from tempner.corpus.notes import quoted
from tempner.corpus.options import ReadOptions
from tempner.corpus.records import Reading, tidy_type

TEST_CONLL = "test.conll"
STANDARD_INPUT = Path("-")
_DOCUMENT_START = "-DOCSTART-"
_BOUNDARY = "-X-"
# Only ASCII separates columns: a token may be a no-break space.
_COLUMN = re.compile(r"[^ \t\f\v]+")
_TAG = re.compile(r"O|[BIESLU](-[^\s,;]+)?")
_IOB_TAG = re.compile(r"O|[BI]-.+")
_AS_BIOES = {"L": "E", "U": "S"}
_RUN_FOLDER = re.compile(r"(seed\d+)-[0-9a-f]{12}")
_LAYOUT = "Each line must end in the gold tag and the predicted tag, separated by spaces or tabs."


@dataclass
class TaggedSentence:
    line: int
    document: int
    """Sentences after one `-DOCSTART-` line share a number; without such lines none do."""
    tokens: list[str] = field(default_factory=list)
    """Empty where the lines hold only tags."""
    gold: list[str] = field(default_factory=list)
    predicted: list[str] = field(default_factory=list)


def read_conll(
    path: Path, *, strict: bool = False, encoding: str | None = None
) -> list[TaggedSentence]:
    """With `strict`, prefixes other than `B-` and `I-` are refused."""
    sentences: list[TaggedSentence] = []
    width, document, marked, open_sentence = 0, 0, False, False
    file = _open(path, encoding)
    spelling = _spelling(file)
    for number, line in file.lines():
        columns = _columns(line)
        if not line.strip() or columns[0] == _BOUNDARY:
            open_sentence = False
            continue
        if columns[0] == _DOCUMENT_START:
            document, marked, open_sentence = document + 1, True, False
            if columns[-2:] != ["O", "O"]:
                continue
        else:
            width = width or len(columns)
            if len(columns) == width and not strict:
                columns[-2:] = [spelling.get(tag, tag) for tag in columns[-2:]]
            _check(columns, width, strict, file.at(number))
        if not open_sentence:
            document += not marked
            sentences.append(TaggedSentence(number, document))
            open_sentence = True
        gold, predicted = (_AS_BIOES.get(tag[0], tag[0]) + tag[1:] for tag in columns[-2:])
        sentences[-1].tokens += columns[:-2][:1]
        sentences[-1].gold.append(gold)
        sentences[-1].predicted.append(predicted)
    if not width:
        raise TempnerError("holds no tokens", where=file.name, remedy=_LAYOUT)
    return sentences


def _columns(line: str) -> list[str]:
    """Between tabs, a token or a type may hold spaces."""
    cells = [cell.strip(" ") for cell in line.split("\t") if cell.strip(" ")]
    if len(cells) > 2 and not _TAG.fullmatch(cells[-1].partition(" ")[2]):
        return cells
    return _COLUMN.findall(line)


def _spelling(file: InputFile) -> dict[str, str]:
    """For the tags that conlleval would not take, what `convert` reads them as."""
    rows = (_columns(line) for _, line in file.lines())
    tags = {
        t for row in rows if row and row[0] not in (_DOCUMENT_START, _BOUNDARY) for t in row[-2:]
    }
    turned = prefixes_first(tags)
    bare = not turned and not any(map(is_prefixed, tags)) and "O" in map(str.upper, tags)
    spelling = {}
    for tag in tags:
        role, name = split_tag(turned.get(tag, tag))
        if not _TAG.fullmatch(tag) and (role or bare):
            spelling[tag] = role if role == "O" else f"{role or 'I'}-{tidy_type(name)}"
    return spelling


def _open(path: Path, encoding: str | None) -> InputFile:
    try:
        reading = Reading(ReadOptions(encoding=encoding))
    except ValueError:
        raise TempnerError(f"there is no encoding {encoding!r}") from None
    if path == STANDARD_INPUT:
        return InputFile(path, "standard input", reading, sys.stdin.buffer.read())
    return InputFile(path, str(path), reading)


def _check(columns: list[str], width: int, strict: bool, where: str) -> None:
    if len(columns) != width or width < 2:
        expected = f"the first line has {width}" if width > 1 else "two or more are needed"
        cause = f"{quoted(' '.join(columns))} has {len(columns)} column(s), but {expected}"
        raise TempnerError(cause, where=where, remedy=_LAYOUT)
    for tag in columns[-2:]:
        if not _TAG.fullmatch(tag):
            cause = f"{quoted(tag)} is not a tag like O, B-PER or I-PER"
            raise TempnerError(cause, where=where, remedy=_LAYOUT)
        if strict and not _IOB_TAG.fullmatch(tag):
            cause = f"{quoted(tag)} is not an IOB2 tag"
            raise TempnerError(cause, where=where, remedy="Convert it, or leave out --strict.")


def find_predictions(pattern: str) -> list[Path]:
    """One file per seed, from a file, a folder or a glob. Of a run folder, its test predictions."""
    matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    files: dict[Path, Path] = {}
    for match in sorted(matches):
        found = files_under(Path(match))
        for file in [file for file in found if file.name == TEST_CONLL] or found:
            files.setdefault(file.resolve(), file)
    if not files:
        raise TempnerError("no such file, and no files in or matching it", where=pattern)
    runs = (_RUN_FOLDER.fullmatch(file.parent.name) for file in files)
    for seed, count in Counter(run[1] for run in runs if run).items():
        if count > 1:
            raise TempnerError(
                f"holds {count} sets of predictions for {seed}",
                where=pattern,
                remedy="Name one strategy, embedding and setting; runs.csv lists the folders.",
            )
    return list(files.values())
