"""The files of the Broad Twitter Corpus, from its archive or an unpacked copy."""

import hashlib
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from tempner.core.files import files_under

ARCHIVE_FAULTS = (tarfile.TarError, EOFError, zlib.error, OSError)
_READ = re.compile(r"(?:^|/)([abefgh]\.(?:conll|gatexml/[^/.][^/]*\.xml))$")


def members(path: Path) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file that holds labels or tweets."""
    if path.is_dir():
        for file in files_under(path):
            if match := _READ.search(file.as_posix()):
                yield match[1], file.read_bytes()
        return
    with tarfile.open(path) as archive:
        for member in archive:
            match = _READ.search(member.name)
            if match and member.isfile() and (stream := archive.extractfile(member)):
                yield match[1], stream.read()


def members_fault(path: Path, sha256: str) -> str | None:
    try:
        lines = sorted(f"{name} {hashlib.sha256(data).hexdigest()}" for name, data in members(path))
    except ARCHIVE_FAULTS as error:
        return str(error).split("\n")[0]
    found = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    return None if found == sha256 else f"the SHA-256 of its members is {found}, not {sha256}"
