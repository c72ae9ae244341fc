"""A corpus as the pipeline keeps it: its documents, and a manifest of where they came from."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from tempner.core.document import Document, read_documents, write_documents
from tempner.core.files import atomic_path, damaged, hash_file, read_json, write_json

FORMAT_VERSION = 1
_DOCUMENTS = "documents.jsonl"


def store_corpus(folder: Path, documents: Iterable[Document], about: Mapping[str, object]) -> None:
    with atomic_path(folder) as scratch:
        write_documents(scratch / _DOCUMENTS, documents)
        manifest = {"format_version": FORMAT_VERSION, "content": hash_file(scratch / _DOCUMENTS)}
        write_json(scratch / "manifest.json", {**manifest, **about})


def load_corpus(folder: Path) -> list[Document]:
    manifest = read_json(folder / "manifest.json", newest_format=FORMAT_VERSION)
    if hash_file(folder / _DOCUMENTS) != manifest["content"]:
        raise damaged(folder / _DOCUMENTS, "it has changed since it was prepared")
    return read_documents(folder / _DOCUMENTS)
