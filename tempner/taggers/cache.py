"""Predictions kept by tagger and text, so that nothing is tagged twice."""

import hashlib
import json
import sqlite3
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import TypeVar

from tempner.core.downloads import cache_folder
from tempner.core.errors import TempnerError
from tempner.predictions.shape import Prediction, ScoredSpan
from tempner.taggers.protocol import SpanTagger
from tempner.text.passages import Passage

Item = TypeVar("Item")
Progress = Callable[[int, int], object]
"""Told how many more texts are done, and how many of those came from the cache."""

_BATCH = 256
_SCHEMA = "CREATE TABLE IF NOT EXISTS predictions (text BLOB PRIMARY KEY, spans TEXT, run TEXT)"


def in_batches(items: Iterable[Item], size: int = _BATCH) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def predict_all(
    tagger: SpanTagger,
    passages: Iterable[Passage],
    *,
    cache: bool = True,
    progress: Progress = lambda *_: None,
) -> Iterator[Prediction]:
    """In order, and in bounded memory unless the tagger reads far ahead."""
    if not (cache and tagger.fingerprint):
        for found in tagger.stream(in_batches(passages)):
            progress(len(found), 0)
            yield from found
        return
    path = cache_folder() / "predictions" / f"{tagger.fingerprint}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60, check_same_thread=False)) as database:
            yield from _Cache(database, progress).predict(tagger, in_batches(passages))
    except sqlite3.Error as error:
        remedy = "Delete it, or pass --no-cache."
        raise TempnerError(f"cannot be used ({error})", where=path, remedy=remedy) from error


class _Cache:
    def __init__(self, database: sqlite3.Connection, progress: Progress) -> None:
        self._database, self._progress, self._lock = database, progress, threading.Lock()
        self._run = uuid.uuid4().hex[:12]
        database.execute("PRAGMA synchronous = OFF")
        database.execute(_SCHEMA)

    def predict(self, tagger: SpanTagger, batches: Iterator[list[Passage]]) -> Iterator[Prediction]:
        # A command is not even started while all is known.
        for batch in batches:
            known = self._look_up(batch)
            if None in known.values():
                yield from self._with_tagger(tagger, chain([batch], batches))
                return
            yield from self._answer(batch, known, 0)

    def _with_tagger(
        self, tagger: SpanTagger, batches: Iterable[list[Passage]]
    ) -> Iterator[Prediction]:
        waiting: deque[tuple[list[Passage], dict[bytes, str | None]]] = deque()

        def missing() -> Iterator[list[Passage]]:
            for batch in batches:
                waiting.append((batch, known := self._look_up(batch)))
                yield list({key: p for p in batch if known[key := _key(p)] is None}.values())

        try:
            for found in tagger.stream(missing()):
                batch, known = waiting.popleft()
                keys = [key for key, spans in known.items() if spans is None]
                new = dict(zip(keys, map(_encoded, found), strict=True))
                self._change("REPLACE INTO predictions VALUES (?, ?, ?)", new.items())
                yield from self._answer(batch, known | new, len(new))
        except TempnerError:
            # A tagger that lost a row shows it only at its end, and all after that row are wrong.
            self._change("DELETE FROM predictions WHERE run = ?", [()])
            raise

    def _answer(
        self, batch: list[Passage], known: dict[bytes, str | None], tagged: int
    ) -> Iterator[Prediction]:
        self._progress(len(batch), len(batch) - tagged)
        return (_decoded(known[_key(passage)] or "") for passage in batch)

    def _look_up(self, batch: Sequence[Passage]) -> dict[bytes, str | None]:
        keys = list(map(_key, batch))
        query = f"SELECT text, spans FROM predictions WHERE text IN ({','.join('?' * len(keys))})"
        with self._lock:
            return dict.fromkeys(keys) | dict(self._database.execute(query, keys))

    def _change(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._lock, self._database:
            self._database.executemany(statement, ((*row, self._run) for row in rows))


def _key(passage: Passage) -> bytes:
    content = passage.text if passage.tokens is None else repr([passage.text, passage.tokens])
    return hashlib.blake2b(content.encode(errors="surrogatepass"), digest_size=16).digest()


def _encoded(prediction: Prediction) -> str:
    def rounded(spans: Sequence[ScoredSpan]) -> list[tuple[object, ...]]:
        return [(*span[:3], span.score and round(span.score, 4)) for span in spans]

    candidates = None if prediction.candidates is None else rounded(prediction.candidates)
    return json.dumps([rounded(prediction.spans), candidates], separators=(",", ":"))


def _decoded(stored: str) -> Prediction:
    spans, candidates = json.loads(stored)
    others = None if candidates is None else tuple(ScoredSpan(*span) for span in candidates)
    return Prediction(tuple(ScoredSpan(*span) for span in spans), others)
