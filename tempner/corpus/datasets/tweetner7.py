"""TweetNER7: two years of tokenised tweets, each with official train, dev and test files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.core.files import files_under
from tempner.core.placeholders import MENTION, URL
from tempner.corpus.datasets.published import missing_data_remedy
from tempner.corpus.datasets.split_names import split_named
from tempner.corpus.finding import input_files
from tempner.corpus.formats import token_lists
from tempner.corpus.records import FileRecords, Reading
from tempner.text.tokenising import placeholder_for

_OFFICIAL = re.compile(r"(?:^|/)202[01]\.(?:train|dev|test)\.json(?:\.gz)?$")
_PLACEHOLDERS = {"{{URL}}": URL, "{{USERNAME}}": MENTION}
_NAME_MARKS = re.compile(r"\{@|@\}")


def recognises(paths: Sequence[Path]) -> bool:
    """Return whether all six files and one of its types are there: the names alone are common."""
    files = [file for path in paths for file in files_under(path)]
    official = [file for file in files if _OFFICIAL.search(file.name)]
    if len(official) != 6:
        return False
    labels = official[0].with_name("label.json")
    return labels.is_file() and b"creative_work" in labels.read_bytes()


def read(paths: Sequence[Path], reading: Reading) -> Iterator[FileRecords]:
    """Yield the tweets of each official file, with placeholders and their split."""
    official = []
    for file in input_files(paths, reading):
        if _OFFICIAL.search(file.name):
            official.append(file)
        else:
            reading.notes.add("file outside the official splits ignored", file.name, kind="ignored")
    if not official:
        remedy = missing_data_remedy("tweetner7")
        raise TempnerError("holds no file of TweetNER7", where=paths[0], remedy=remedy)
    for file in official:
        records = [
            replace(
                record,
                tokens=[_normalised(token, record.origin, reading) for token in record.tokens],
                split=split_named(file.name),
            )
            for record in token_lists.read(file)
        ]
        yield FileRecords(file.name, records)


def _normalised(token: str, origin: str, reading: Reading) -> str:
    """Return a token with our placeholders, and without the marks of a verified `{@name@}`.

    Such a name is nearly always an entity, so the marks tell a tagger what raw text would not.
    """
    if _NAME_MARKS.search(token):
        if reading.options.name_marks:
            return token
        reading.notes.add("verified name freed of its {@ @} marks", origin, token, kind="repaired")
        return _NAME_MARKS.sub("", token)
    return _PLACEHOLDERS.get(token) or placeholder_for(token)
