"""Input files: finding them, naming them in messages, and turning their bytes into text."""

import gzip
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from tempner.core.encodings import detect_encoding, refuse_garbled
from tempner.core.errors import TempnerError
from tempner.core.files import files_under
from tempner.core.limits import LARGEST_FILE, LONGEST_LINE, MOST_COMPRESSION, SMALL_FILE
from tempner.corpus.options import is_label_file
from tempner.corpus.records import Reading

_LINE_END = re.compile(r"\r+\n|\r")
_BLOCK = 1 << 20
_ZIP_MARK = b"PK\x03\x04"
_PARQUET_MARK = b"PAR1\x15"
_NO_CORPUS = re.compile(
    r"(?:^|/)(?:(?:readme|licen[cs]e|~\$|\.|__macosx/).*|thumbs\.db|desktop\.ini)$|\.(?:md|pdf|dvc)$",
    re.IGNORECASE,
)


@dataclass
class InputFile:
    path: Path
    name: str
    """Short, unique in the corpus, and the same on every machine."""
    reading: Reading
    content: bytes | None = None
    """Set for a member of an archive, and for a pipe, which can be read only once."""
    kind: Literal["text", "workbook", "parquet", "docbin"] = "text"
    sample: list[dict[str, Any]] | None = None
    """Its first rows, which every format looks at."""

    def at(self, line: int) -> str:
        return f"{self.name}:{line}"

    def data(self) -> bytes:
        """The bytes, unpacked if they are gzip."""
        if self.content is not None:
            return self.content
        with self.path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            blocks = []
            try:
                while block := stream.read(_BLOCK):
                    blocks.append(block)
                    self.check_size(len(blocks) * _BLOCK)
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise self.damaged(error) from error
        return b"".join(blocks)

    def damaged(self, detail: object) -> TempnerError:
        return TempnerError(
            f"is damaged or cut off ({detail})", where=self.name, remedy="Get a whole copy."
        )

    @cached_property
    def text(self) -> str:
        """The text, with `\\n` ending every line. A binary file has none."""
        if self.kind != "text":
            return ""
        # Files joined end to end have a byte-order mark at each joint.
        return _LINE_END.sub("\n", self.decoded()).lstrip("\ufeff").replace("\n\ufeff{", "\n{")

    def decoded(self) -> str:
        data = self.data()
        given = self.reading.options.encoding
        encoding = given or detect_encoding(data)
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            raise TempnerError(
                f"the bytes {data[error.start : error.end]!r} are not {encoding}",
                where=self.at(data.count(b"\n", 0, error.start) + 1),
                remedy="Save the file as UTF-8, or name its encoding with --encoding.",
            ) from None
        if "\0" in text[:4096]:
            raise TempnerError(
                "is not a text file",
                where=self.name,
                remedy="Unpack or export it first, or name its encoding with --encoding.",
            )
        if not given and not encoding.startswith("utf"):
            refuse_garbled(text, encoding, self.name)
            self.reading.notes.add(f"file that is not UTF-8 read as {encoding}", self.name)
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines. Unlike `splitlines`, U+0085 and U+2028 stay inside theirs."""
        text, start, number = self.text, 0, 1
        while start < len(text):
            end = text.find("\n", start)
            end = len(text) if end < 0 else end
            self.check_length(end - start, number)
            yield number, text[start:end]
            start, number = end + 1, number + 1

    def check_length(self, characters: int, line: int) -> None:
        if characters > LONGEST_LINE:
            raise TempnerError(
                f"has {characters:,} characters, above the limit of {LONGEST_LINE:,}",
                where=self.at(line),
                remedy="Give each document a line of its own.",
            )

    def check_size(self, size: int) -> None:
        if size > LARGEST_FILE:
            raise TempnerError(
                f"holds more than the limit of {LARGEST_FILE:,} bytes",
                where=self.name,
                remedy="Split it into several files.",
            )
        packed = self.path.stat().st_size
        if size > SMALL_FILE and 0 < MOST_COMPRESSION * packed < size:
            raise TempnerError(
                f"unpacks to over the limit of {MOST_COMPRESSION} times its size",
                where=self.name,
                remedy="If it is a corpus, unpack it first.",
            )

    def release(self) -> None:
        self.__dict__.pop("text", None)


def input_files(paths: Sequence[Path], reading: Reading) -> list[InputFile]:
    """The files named, and those inside the folders and zip archives named, each once."""
    options = reading.options
    companions = {file.resolve() for file in (options.label_map, options.test_questions) if file}
    found: dict[Path, tuple[Path, str]] = {}
    for path in paths:
        for file in files_under(path):
            name = file.relative_to(path).as_posix() if path.is_dir() else file.name
            if path.is_dir() and _NO_CORPUS.search(name):
                reading.notes.add("file that is no corpus ignored", name)
            elif not is_label_file(file) and file.resolve() not in companions:
                found.setdefault(file.resolve(), (file, name.encode(errors="replace").decode()))
    uses = Counter(name for _, name in found.values())
    files: dict[str, InputFile] = {}
    for file, name in found.values():
        if uses[name] > 1:
            name = f"{file.absolute().parent.name}/{file.name}"
        if name in files:
            name = f"{name} ({len(files) + 1})"
        files[name] = InputFile(file, name, reading)
    return [_with_kind(member) for file in files.values() for member in _unpacked(file)]


def _with_kind(file: InputFile) -> InputFile:
    if file.content is None:
        with file.path.open("rb") as raw:
            start = raw.read(len(_PARQUET_MARK))
    else:
        start = file.content[: len(_PARQUET_MARK)]
    if start == _PARQUET_MARK:
        file.kind = "parquet"
    elif file.name.endswith(".spacy"):
        file.kind = "docbin"
    return file


def _unpacked(file: InputFile) -> Iterator[InputFile]:
    """The file itself, unless it is a zip archive other than a workbook."""
    if not file.path.is_file():
        file.content = file.data()
        yield file
        return
    file.check_size(file.path.stat().st_size)
    with file.path.open("rb") as raw:
        zipped = raw.read(len(_ZIP_MARK)) == _ZIP_MARK
    if not zipped:
        yield file
        return
    try:
        with zipfile.ZipFile(file.path) as archive:
            file.check_size(sum(member.file_size for member in archive.infolist()))
            names = sorted(name for name in archive.namelist() if not name.endswith("/"))
            if "xl/workbook.xml" in names:
                file.kind = "workbook"
                yield file
                return
            if "mimetype" in names or "[Content_Types].xml" in names:
                cause = "is an office document of a kind that tempner does not read"
                raise TempnerError(cause, where=file.name, remedy="Save it as xlsx or CSV.")
            for name in names:
                if _NO_CORPUS.search(name):
                    file.reading.notes.add("file that is no corpus ignored", name)
                else:
                    yield replace(file, name=f"{file.name}/{name}", content=archive.read(name))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise file.damaged(error) from error
