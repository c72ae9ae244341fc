"""Small corpus files for tests, and short views of what was read from them."""

import json
from datetime import UTC, datetime
from pathlib import Path

from tempner.corpus.options import ReadOptions
from tempner.corpus.reading import Corpus, read_corpus


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path: Path, content: str | bytes | None = None, **options) -> Corpus:
    if content is not None:
        write(path, content)
    return read_corpus([path], ReadOptions(**options))


def entities(corpus: Corpus) -> list[list[str]]:
    return [[f"{d.surface(span)}/{span.type}" for span in d.spans] for d in corpus.documents]


def column(corpus: Corpus, name: str) -> list:
    return [getattr(document, name) for document in corpus.documents]


def noted(corpus: Corpus, words: str) -> int:
    return sum(note["count"] for note in corpus.notes.to_json() if words in note["message"])


def tweet_id(year: int, serial: int = 0) -> str:
    """An id from 1 July of the year."""
    milliseconds = int(datetime(year, 7, 1, 12, tzinfo=UTC).timestamp()) * 1000
    return str(((milliseconds - 1288834974657) << 22) + serial)
