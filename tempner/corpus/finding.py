"""Finding the input files in what a user names: files, folders, zip archives and pipes."""

import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from io import BufferedReader, BytesIO
from itertools import takewhile
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.core.files import files_under
from tempner.corpus.inputs import PACKED_SUFFIXES, InputFile
from tempner.corpus.options import is_label_file
from tempner.corpus.records import Reading

PARTITION = re.compile(r"(\w+)=([^/]*)")
"""A folder that Hive, Spark or Arrow names after a column's value, like `year=2019`."""
_NO_CORPUS = re.compile(
    r"""(?:^|/)(?: (?:readme|licen[cs]e|~\$|\.|__macosx/|__pycache__/).*
                 | thumbs\.db | desktop\.ini | (?:md5|sha\d+)sums(?:\.txt)?
                 | _(?:success|metadata|common_metadata|committed_\w+|started_\w+)
                 | _(?:temporary|spark_metadata)/.*
                 | (?:state|dataset_infos?|dataset_dict)\.json | cache-\w+\.arrow )$
      | \.(?:md|pdf|dvc|crc|md5|sha\d+|log|lock|py|ipynb|sh|ya?ml|toml|png|jpe?g|gif|svg)$""",
    re.IGNORECASE | re.VERBOSE,
)


def input_files(paths: Sequence[Path], reading: Reading) -> list[InputFile]:
    """Return the files named, and those inside the folders and zip archives named, each once."""
    options = reading.options
    companions = {file.resolve() for file in (options.label_map, options.test_questions) if file}
    found: dict[Path, tuple[Path, str]] = {}
    for path in paths:
        for file in files_under(path):
            name = file.relative_to(path).as_posix() if path.is_dir() else file.name
            if path.is_dir() and _NO_CORPUS.search(name):
                reading.notes.add("file that is no corpus ignored", name, kind="ignored")
            elif not is_label_file(file) and file.resolve() not in companions:
                name = "/".join([*_partitions_above(path), name])
                found.setdefault(file.resolve(), (file, name.encode(errors="replace").decode()))
    uses = Counter(name for _, name in found.values())
    files: dict[str, InputFile] = {}
    for file, name in found.values():
        if uses[name] > 1:
            name = f"{file.absolute().parent.name}/{file.name}"
        if name in files:
            name = f"{name} ({len(files) + 1})"
        # A pipe can be read only once, and a corpus is read many times.
        files[name] = InputFile(file, name, reading, None if file.is_file() else file.read_bytes())
    distinct = _without_packed_copies(list(files.values()), reading)
    return [member for file in distinct for member in _members(file)]


def piped_files(pipe: BufferedReader, name: str, reading: Reading) -> list[InputFile]:
    """Return what comes through a pipe. Only text can be read before all of it has arrived."""
    file = InputFile(Path(os.devnull), name, reading, pipe=pipe)
    if file.marked_kind() == "text":
        return [file]
    return list(_members(InputFile(file.path, name, reading, file.data())))


def _without_packed_copies(files: list[InputFile], reading: Reading) -> Iterator[InputFile]:
    """`gunzip --keep` leaves `a.jsonl.gz` beside `a.jsonl`. If they differ, both are read."""
    by_path = {file.path: file for file in files}
    for file in files:
        is_packed = file.path.suffix.lower() in PACKED_SUFFIXES
        unpacked = by_path.get(file.path.with_suffix("")) if is_packed else None
        if unpacked is not None and unpacked.checksum() == file.checksum():
            reading.notes.add("packed copy of another file ignored", file.name, kind="ignored")
        else:
            yield file


def _partitions_above(path: Path) -> list[str]:
    """They describe the rows, so they stay in the name when one partition is named alone."""
    folder = path.absolute() if path.is_dir() else path.absolute().parent
    innermost_first = takewhile(PARTITION.fullmatch, reversed(folder.parts))
    return list(innermost_first)[::-1]


def _members(file: InputFile) -> Iterator[InputFile]:
    """Yield the file itself, unless it is a zip archive other than a workbook."""
    file.kind = file.marked_kind()
    if file.kind != "zip":
        yield file
        return
    try:
        archive = zipfile.ZipFile(file.path if file.content is None else BytesIO(file.content))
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
                file.reading.notes.add("file that is no corpus ignored", name, kind="ignored")
                continue
            place = zipfile.Path(archive, name)
            member = InputFile(file.path, f"{file.name}/{name}", file.reading, member=place)
            member.kind = member.marked_kind()
            if member.kind == "zip":
                raise TempnerError(
                    "is a workbook or an archive inside an archive",
                    where=member.name,
                    remedy=f"Unpack {file.name} first.",
                )
            yield member
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise file.damaged(error) from error
