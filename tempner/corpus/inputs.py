"""An input file: its name in messages, and its bytes as text."""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from io import BufferedReader, BytesIO
from itertools import count
from pathlib import Path
from typing import Any, Literal, cast

from tempner.core.encodings import Decoder
from tempner.core.errors import TempnerError
from tempner.core.limits import LARGEST_FILE, LONGEST_LINE, MOST_COMPRESSION, SMALL_FILE
from tempner.corpus.records import Reading

Kind = Literal["text", "workbook", "parquet", "arrow", "docbin", "zip"]

BLOCK = 1 << 18
"""Bytes or characters that are read at once."""
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_MARKS: dict[bytes, Kind] = {
    b"PK\x03\x04": "zip",
    b"PAR1\x15": "parquet",
    b"ARROW1\0\0": "arrow",
    b"\xff\xff\xff\xff": "arrow",
}
_LONGEST_MARK = 8
_TAR_HEADER = re.compile(rb".{257}ustar(?:\0|  \0)", re.DOTALL)
# Text that went through Windows more than once has several returns before each line feed.
_LINE_END = re.compile(r"\r{1,2}\n|\r")


@dataclass
class InputFile:
    path: Path
    name: str
    """Short, unique in the corpus, and the same on every machine."""
    reading: Reading
    content: bytes | None = None
    """Its bytes, if they are not to be read from `path`."""
    kind: Kind = "text"
    sample: list[dict[str, Any]] | None = None
    """Its first rows, which every format looks at."""
    member: zipfile.Path | None = None
    """Its place in the archive at `path`."""
    pipe: BufferedReader | None = None
    """Standard input or a named pipe, which is read as it arrives."""
    _decoder: Decoder = field(init=False, repr=False)
    _pipe_start: int | None = field(init=False, repr=False, default=None)

    def __post_init__(self) -> None:
        self._decoder = Decoder(self.name, self.reading.options.encoding)
        if self.pipe is not None and self.pipe.seekable():
            self._pipe_start = self.pipe.tell()

    @property
    def is_live(self) -> bool:
        """Return whether it can be read only once, and may keep its reader waiting."""
        return self.pipe is not None and self._pipe_start is None

    @property
    def is_on_disk(self) -> bool:
        """Return whether `path` is the file itself."""
        return self.content is None and self.member is None and self.pipe is None

    def at(self, line: int) -> str:
        """Return the place of a line, as messages name it."""
        return f"{self.name}:{line}"

    def data(self) -> bytes:
        """Return all its bytes, unpacked."""
        if self.is_on_disk:
            self.check_size(self.path.stat().st_size)
        blocks, size = [], 0
        for block in self._unpacked_blocks():
            blocks.append(block)
            size += len(block)
            self.check_size(size)
        return b"".join(blocks)

    def checksum(self) -> bytes:
        """Return a hash of all its bytes, unpacked, without holding them."""
        hashed = hashlib.sha256()
        for block in self._unpacked_blocks():
            hashed.update(block)
        return hashed.digest()

    def decoded(self) -> str:
        """Return all its text, with its line ends as they are."""
        return "".join(self._decoded([self.data()]))

    @cached_property
    def text(self) -> str:
        """Return all its text, with `\\n` ending every line. A binary file has none."""
        if self.kind != "text":
            return ""
        return "".join(_with_plain_line_ends([self.decoded()]))

    def blocks(self, *, keep_bad_bytes: bool = False) -> Iterator[str]:
        """Yield `text` piece by piece, as it arrives, without holding it."""
        if "text" in self.__dict__:
            return (self.text[at : at + BLOCK] for at in range(0, len(self.text), BLOCK))
        return _with_plain_line_ends(self._decoded(self._unpacked_blocks(), keep_bad_bytes))

    def lines(self, *, keep_bad_bytes: bool = False) -> Iterator[tuple[int, str]]:
        """Yield numbered lines. Unlike `splitlines`, U+0085 and U+2028 stay inside theirs."""
        return TextBuffer(self, keep_bad_bytes=keep_bad_bytes).lines()

    def release(self) -> None:
        """Free the memory that `text` holds."""
        self.__dict__.pop("text", None)

    def damaged(self, detail: object) -> TempnerError:
        """Return the error for a file that its format's library cannot read."""
        return TempnerError(
            f"is damaged or cut off ({detail})", where=self.name, remedy="Get a whole copy."
        )

    def check_length(self, characters: int, line: int) -> None:
        """Refuse a line or a JSON value that is above the limit."""
        if characters > LONGEST_LINE:
            raise TempnerError(
                f"has {characters:,} characters or more, above the limit of {LONGEST_LINE:,}",
                where=self.at(line),
                remedy="Give each document a line of its own.",
            )

    def check_size(self, size: int) -> None:
        """Refuse to hold this many of its bytes in memory, if they are above a limit."""
        if size > LARGEST_FILE:
            raise TempnerError(
                f"holds more than the limit of {LARGEST_FILE:,} bytes",
                where=self.name,
                remedy="Split it into several files.",
            )
        if size > SMALL_FILE and 0 < MOST_COMPRESSION * self.path.stat().st_size < size:
            raise TempnerError(
                f"unpacks to over the limit of {MOST_COMPRESSION} times its size",
                where=self.name,
                remedy="If it is a corpus, unpack it first.",
            )

    def _open(self, opened: ExitStack) -> BufferedReader:
        if self.pipe is not None:
            if self._pipe_start is not None:
                self.pipe.seek(self._pipe_start)
            return self.pipe
        if self.content is not None:
            return BufferedReader(BytesIO(self.content))
        if self.member is not None:
            return cast("BufferedReader", opened.enter_context(self.member.open("rb")))
        # Opened without its name, so that its content and not its suffix says how it is packed.
        return opened.enter_context(os.fdopen(os.open(self.path, os.O_RDONLY), "rb"))

    def marked_kind(self) -> Kind:
        """Return the kind of file that its first bytes show."""
        with ExitStack() as opened:
            raw = self._open(opened)
            start = raw.peek(_LONGEST_MARK) if self.is_live else raw.read(_LONGEST_MARK)
        for mark, kind in _MARKS.items():
            if start.startswith(mark):
                return kind
        return "docbin" if self.name.endswith(".spacy") else "text"

    def _unpacked_blocks(self) -> Iterator[bytes]:
        from xopen import xopen

        with ExitStack() as opened:
            stream = cast("BufferedReader", xopen(self._open(opened), "rb", threads=0))
            read = stream.read1 if self.is_live else stream.read
            for number in count():
                try:
                    block = read(BLOCK)
                except Exception as error:  # Each packing's library has errors of its own.
                    raise self.damaged(error) from error
                if not block:
                    return
                if number == 0 and _TAR_HEADER.match(block):
                    remedy = "Unpack it with tar -xf, and name the folder."
                    raise TempnerError("is a tar archive", where=self.name, remedy=remedy)
                yield block

    def _decoded(self, blocks: Iterable[bytes], keep_bad_bytes: bool = False) -> Iterator[str]:
        noted = self._decoder.guessed is not None
        for text in self._decoder.decode(blocks, keep_bad_bytes=keep_bad_bytes):
            if not noted and (code_page := self._decoder.guessed_code_page):
                message = f"file that is not UTF-8 read as {code_page}"
                self.reading.notes.add(message, self.name, kind="assumed")
                noted = True
            yield text


class TextBuffer:
    """The part of a file's text that has arrived and is not yet used: `text` from `at` on."""

    def __init__(self, file: InputFile, *, keep_bad_bytes: bool = False) -> None:
        self.file = file
        self.text = ""
        self.at = 0
        self.line = 1
        """The number of the line that `at` lies in."""
        self._blocks = file.blocks(keep_bad_bytes=keep_bad_bytes)

    @property
    def has_whole_line(self) -> bool:
        """Return whether another line can be taken without waiting."""
        return self.text.find("\n", self.at) >= 0

    def read_more(self) -> bool:
        """Wait for the next block, and return whether there was one."""
        block = next(self._blocks, None)
        if block is None:
            return False
        self.text, self.at = self.text[self.at :] + block, 0
        return True

    def move_to(self, place: int) -> None:
        """Use up the text before `place`."""
        self.line += self.text.count("\n", self.at, place)
        self.at = place

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield the lines that are left, with their numbers, and use each up."""
        while True:
            end = self.text.find("\n", self.at)
            if end < 0:
                self.file.check_length(len(self.text) - self.at, self.line)
                if self.read_more():
                    continue
                if self.at >= len(self.text):
                    return
                end = len(self.text)
            elif end - self.at > LONGEST_LINE:
                self.file.check_length(end - self.at, self.line)
            number, line = self.line, self.text[self.at : end]
            self.line, self.at = number + 1, end + 1
            yield number, line


def _with_plain_line_ends(blocks: Iterable[str]) -> Iterator[str]:
    held = ""
    for number, block in enumerate(blocks):
        text = held + block if number else block.lstrip("\ufeff")
        held = ""
        if "\r" in text:
            # The line feed of a return at the end of a block may be in the next one.
            last = text[-3:]
            held = last[len(last.rstrip("\r")) :]
            text = text.removesuffix(held).replace("\r\n", "\n")
        if "\r" in text:
            text = _LINE_END.sub("\n", text)
        yield text
    if held:
        yield _LINE_END.sub("\n", held)
