"""Documents to a file, in the formats that other tools train on."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tempner.core.document import Document
from tempner.core.errors import TempnerError
from tempner.core.extras import needs_extra
from tempner.core.files import atomic_path
from tempner.corpus.inputs import PACKED_SUFFIXES
from tempner.text.whole import with_text

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

OutputFormat = Literal["jsonl", "conll", "spacy", "parquet", "doccano"]

_BY_SUFFIX: dict[str, OutputFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".conll": "conll",
    ".iob": "conll",
    ".iob2": "conll",
    ".bio": "conll",
    ".spacy": "spacy",
    ".parquet": "parquet",
    ".pq": "parquet",
}
_UNWRITTEN = (".csv", ".tsv", ".xlsx", ".xml", ".conllu", ".ann", ".arrow", ".feather")
_PACKED = (*PACKED_SUFFIXES, ".zip")


def output_format(path: Path, wanted: OutputFormat | None = None) -> OutputFormat:
    """Return the format wanted, else the one that a file's name says, else JSON Lines.

    A name that promises something else than the file would hold is refused.
    """
    suffix = path.suffix.lower()
    named = _BY_SUFFIX.get(suffix)
    if suffix in _PACKED:
        raise TempnerError(
            "is named like a packed file, which tempner does not write",
            where=path,
            remedy=f"Leave out {path.suffix}, and pack the file afterwards.",
        )
    if wanted and named and wanted != named:
        cause = f"is named like a {named} file, but --to is {wanted}"
        raise TempnerError(cause, where=path, remedy=f"End its name in .{wanted}.")
    if not wanted and suffix in _UNWRITTEN:
        raise TempnerError(
            f"tempner writes no {suffix} files",
            where=path,
            remedy="End its name in .jsonl, .conll, .spacy or .parquet, or pass --to.",
        )
    return wanted or named or "jsonl"


def write_corpus(path: Path, documents: Sequence[Document], to: OutputFormat) -> None:
    """Write documents in a format. The file appears whole or not at all."""
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.writelines(encoded(documents, to))


def encoded(documents: Sequence[Document], to: OutputFormat) -> Iterator[bytes]:
    """Yield the bytes of a file that holds these documents, piece by piece."""
    return _ENCODERS[to](documents)


def to_doc(document: Document, vocab: "Vocab") -> "Doc":
    """Return a spaCy `Doc` of the document's text, in which every token is annotated."""
    from spacy.tokens import Doc, Span

    document = with_text(document)
    text = document.whole_text
    words: list[str] = []
    spaces: list[bool] = []

    def add_gap(gap: str) -> None:
        """spaCy keeps one space with the token before, and any more as a token."""
        if words and gap.startswith(" "):
            spaces[-1] = True
            gap = gap.removeprefix(" ")
        if gap:
            words.append(gap)
            spaces.append(False)

    word_of_token = []
    done = 0
    for start, end in zip(document.starts, document.ends, strict=True):
        add_gap(text[done:start])
        word_of_token.append(len(words))
        words.append(text[start:end])
        spaces.append(False)
        done = end
    add_gap(text[done:])

    doc = Doc(vocab, words=words, spaces=spaces)
    entities = [
        Span(doc, word_of_token[span.start], word_of_token[span.end - 1] + 1, label=span.type)
        for span in document.spans
    ]
    doc.set_ents(entities, default="outside")
    doc.user_data.update(_about(document))
    return doc


def _about(document: Document) -> dict[str, str]:
    """Return what is known of a document besides its text, named as the readers look for it."""
    about = {
        "id": document.id,
        "date": document.date,
        "parent": document.parent,
        "source": document.source,
        "chosen": document.chosen,
    }
    return {name: value for name, value in about.items() if value is not None}


def _as_jsonl(documents: Sequence[Document]) -> Iterator[bytes]:
    for document in documents:
        yield f"{document.to_json()}\n".encode()


def _as_doccano(documents: Sequence[Document]) -> Iterator[bytes]:
    """Yield rows of `id`, `date`, `text` and `label`, with offsets in code points."""
    for document in map(with_text, documents):
        label = [
            [document.starts[span.start], document.ends[span.end - 1], span.type]
            for span in document.spans
        ]
        row = {"id": document.id, "date": document.date, "text": document.text, "label": label}
        yield f"{json.dumps(row, ensure_ascii=False)}\n".encode()


def _as_conll(documents: Sequence[Document]) -> Iterator[bytes]:
    has_articles = any(document.parent for document in documents)
    has_sources = any(document.source for document in documents)
    group = None
    for document in documents:
        comments = {}
        if has_articles and document.group != group:
            comments["newdoc id"] = group = document.group
        comments |= _about(document)
        comments.pop("parent", None)
        if has_sources:  # Otherwise the source of the sentence before would last.
            comments.setdefault("source", "")
        if document.text is not None:
            comments["text"] = document.text
        lines = [" ".join(["#", key, "=", *value.split()]) for key, value in comments.items()]
        lines += map("\t".join, zip(document.tokens, document.tags, strict=True))
        yield ("\n".join(lines) + "\n\n").encode()


def _as_docbin(documents: Sequence[Document]) -> Iterator[bytes]:
    with needs_extra("spacy", "writing a DocBin"):
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab

    vocab = Vocab()
    docs = (to_doc(document, vocab) for document in documents)
    yield DocBin(attrs=["ENT_IOB", "ENT_TYPE"], store_user_data=True, docs=docs).to_bytes()


def _as_parquet(documents: Sequence[Document]) -> Iterator[bytes]:
    with needs_extra("parquet", "writing Parquet"):
        import pyarrow as pa
        from pyarrow import parquet

    words = pa.list_(pa.string())
    schema = pa.schema(
        {
            "id": pa.string(),
            "date": pa.string(),
            "tokens": words,
            "tags": words,
            **dict.fromkeys(("parent", "source", "split", "origin", "chosen", "text"), pa.string()),
            "offsets": pa.list_(pa.list_(pa.int32())),
        }
    )
    table = pa.Table.from_pylist([document.to_row() for document in documents], schema)
    written = pa.BufferOutputStream()
    parquet.write_table(table, written)
    yield written.getvalue().to_pybytes()


_ENCODERS: dict[OutputFormat, Callable[[Sequence[Document]], Iterator[bytes]]] = {
    "jsonl": _as_jsonl,
    "conll": _as_conll,
    "spacy": _as_docbin,
    "parquet": _as_parquet,
    "doccano": _as_doccano,
}
