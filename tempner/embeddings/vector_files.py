"""Reading static vectors in GloVe's and word2vec's text formats, plain, gzipped or zipped."""

import codecs
import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from tempner.core.errors import TempnerError, did_you_mean

_HEADER = re.compile(rb"(\d+) (\d+)")
_ENDS_IN_A_NUMBER = re.compile(rb" -?\d+(\.\d+)?(e-?\d+)?$")
_REMEDY = "Each line must be a word and its numbers, in UTF-8. Mend it, or get the file again."


def read_vectors(
    path: Path, member: str | None = None
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    name = f"{path}/{member}" if member and zipfile.is_zipfile(path) else str(path)
    width = rows = 0
    announced = None
    try:
        with _opened(path, member) as file:
            # Bytes, since text would also break lines and words at U+0085, which is a GloVe word.
            for number, raw in enumerate(file, 1):
                line = raw.removeprefix(codecs.BOM_UTF8 if number == 1 else b"")
                line = line.replace(b"\t", b" ").rstrip(b" \r\n")
                if not line:
                    continue
                if not width and (header := _HEADER.fullmatch(line)):
                    announced, width = int(header[1]), int(header[2])
                    continue
                width = width or len(line.split()) - 1
                rows += 1
                yield _parse(line, width, f"{name}:{number}")
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise TempnerError(
            f"is damaged or cut off ({error})", where=path, remedy="Get the file again."
        ) from error
    if not rows or announced not in (None, rows):
        expected = f", and its first line announces {announced:,}" if announced else ""
        raise TempnerError(f"holds {rows:,} vectors{expected}", where=name, remedy=_REMEDY)


def _parse(line: bytes, width: int, where: str) -> tuple[str, NDArray[np.float32]]:
    # From the right, since some releases have words with spaces.
    word, *numbers = line.rsplit(None, width)
    shown = line.split(b" ")[0][:40].decode(errors="replace")
    if not width or len(numbers) < width or _ENDS_IN_A_NUMBER.search(word):
        found = len(line.split()) - 1
        cause = f"{shown!r} has {found} numbers" + (f", not {width}" if width else "")
        raise TempnerError(cause, where=where, remedy=_REMEDY)
    try:
        vector = np.array(numbers, dtype=np.float32)
        text = word.strip(b" ").decode()
    except ValueError as error:
        raise TempnerError(f"cannot read {shown!r}: {error}", where=where, remedy=_REMEDY) from None
    if not np.isfinite(vector).all():
        raise TempnerError(
            f"{shown!r} has a number that is not finite", where=where, remedy=_REMEDY
        )
    return text, vector


@contextmanager
def _opened(path: Path, member: str | None) -> Iterator[IO[bytes] | gzip.GzipFile]:
    if path.suffix.lower() != ".zip":
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        chosen = member or (names[0] if len(names) == 1 else "")
        if chosen not in names:
            raise TempnerError(
                f"holds no member {member!r}" if member else "holds several files: set `member`",
                where=path,
                remedy=did_you_mean(chosen, names),
            )
        with archive.open(chosen) as zipped:
            yield zipped
