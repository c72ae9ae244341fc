"""A user's copy of CoNLL-2003: undated, with its three fixed splits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from tempner.core.document import Split
from tempner.core.errors import TempnerError
from tempner.corpus.datasets.published import missing_data_remedy
from tempner.corpus.datasets.split_names import split_named
from tempner.corpus.finding import input_files
from tempner.corpus.formats import conll, json_rows, token_lists
from tempner.corpus.inputs import InputFile
from tempner.corpus.records import FileRecords, Reading


def read(paths: Sequence[Path], reading: Reading) -> Iterator[FileRecords]:
    """Yield the records of the train, validation and test file, marked with their split."""
    remedy = missing_data_remedy("conll2003")
    files: dict[Split, InputFile] = {}
    for file in input_files(paths, reading):
        split = split_named(file.name)
        if split is None:
            reading.notes.add(
                "file that is none of the three splits ignored", file.name, kind="ignored"
            )
        elif split in files:
            cause = f"and {files[split].name} both hold the {split} split"
            raise TempnerError(cause, where=file.name, remedy="Keep one of them.")
        else:
            files[split] = file
    for split in get_args(Split):
        if split not in files:
            raise TempnerError(f"has no {split} file", where=paths[0], remedy=remedy)
        reader = token_lists if json_rows.is_json(files[split]) else conll
        records = [replace(r, id=None, split=split) for r in reader.read(files[split])]
        yield FileRecords(split, records)
