"""Any corpus to documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tempner.core.document import Document
from tempner.corpus.documents import to_documents
from tempner.corpus.formats import btc, hipe, json_rows
from tempner.corpus.inputs import input_files
from tempner.corpus.notes import Notes
from tempner.corpus.options import ReadOptions
from tempner.corpus.preparing import Annotation, prepare
from tempner.corpus.records import Reading, Table


@dataclass(frozen=True)
class Corpus:
    documents: list[Document]
    notes: Notes
    details: dict[str, Table]


def read_corpus(paths: Sequence[Path], options: ReadOptions | None = None) -> Corpus:
    reading = Reading(options or ReadOptions())
    annotations: list[Annotation] = []
    if reading.options.format == "btc":
        annotations += prepare(list(btc.read(paths, reading)), "btc", reading)
    else:
        for file in input_files(paths, reading):
            reader = hipe if hipe.recognises(file) else json_rows
            annotations += prepare(list(reader.read(file)), file.name, reading)
    return Corpus(to_documents(annotations, reading.notes), reading.notes, reading.details)
