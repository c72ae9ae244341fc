"""Frozen contextual features: from a cache keyed by content where it has them, else live."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from tempner.core.errors import TempnerError
from tempner.core.manifests import check_folder, describe_folder
from tempner.taggers.neural.arithmetic import for_inference, has_bfloat16
from tempner.trainers.bilstm.embeddings.encoders import WordEncoder
from tempner.trainers.bilstm.embeddings.feature_rows import Block, FeatureRows, gather
from tempner.trainers.bilstm.embeddings.flair_models import FlairFeatures
from tempner.trainers.bilstm.embeddings.rows import Rows, read_rows, write_rows

log = logging.getLogger(__name__)

Sentence = tuple[str, ...]
_CHARACTERS_PER_FLAIR_BATCH = 3000
# An encoder cuts these into batches itself, once it knows their pieces.
_CHARACTERS_PER_ENCODER_CALL = 60_000


def _key(sentence: Sentence) -> str:
    return " ".join(sentence)


class Features:
    """Live features are rounded to half precision too, so that they equal the cached ones.

    `bfloat16` allows an encoder to multiply in it, where the hardware can. By default it is allowed
    if the cache was filled so.
    """

    def __init__(
        self,
        asset: Path,
        device: torch.device,
        cache: Path | None = None,
        *,
        bfloat16: bool | None = None,
    ) -> None:
        self._asset, self._device = asset, device
        self._is_flair = (asset / "forward.json").is_file()
        self._cache = open_cache(cache, asset) if cache else None
        self._scratch = cache.parent if cache else None
        if bfloat16 is None:
            bfloat16 = cache is not None and filled_in_bfloat16(cache)
        self.bfloat16 = bfloat16 and not self._is_flair

    @property
    def width(self) -> int:
        """Return the number of features of a token."""
        return self._cache.width if self._cache else int(self.of([("a",)]).shape[1])

    def of(self, sentences: Sequence[Sentence]) -> Tensor:
        """Return the features [all tokens, width], in half precision."""
        rows = self.rows(sentences)
        return torch.from_numpy(rows.at(np.arange(len(rows))))

    def rows(self, sentences: Sequence[Sentence]) -> FeatureRows:
        """Return the features in a form that takes bounded memory."""
        starts = dict(_found(self._cache, sentences)) if self._cache else {}
        cached = self._cache.matrix if self._cache else None

        def computed() -> Iterator[Block]:
            row = 0 if cached is None else len(cached)
            for sentence, block in self._compute([s for s in sentences if s not in starts]):
                starts[sentence] = row
                row += len(block)
                yield block

        rest = gather(computed(), self._scratch)
        lengths = np.array([len(sentence) for sentence in sentences])
        shifts = np.array([starts[s] for s in sentences]) - (lengths.cumsum() - lengths)
        return FeatureRows(cached, rest, shifts.repeat(lengths) + np.arange(lengths.sum()))

    def fill_cache(
        self, sentences: Sequence[Sentence], folder: Path, earlier: Sequence[Path] = ()
    ) -> None:
        """Write a cache. What `earlier` caches of the same weights hold is copied, not computed."""
        missing = dict.fromkeys(sentences)
        rounded = False

        def blocks() -> Iterator[tuple[Sentence, Block]]:
            nonlocal rounded
            for other in earlier:
                cache = open_cache(other, self._asset)
                found = sorted(_found(cache, list(missing)), key=lambda pair: pair[1])
                rounded |= bool(found) and filled_in_bfloat16(other)
                for sentence, start in found:
                    del missing[sentence]
                    yield sentence, read_rows(cache.matrix, np.arange(len(sentence)) + start)
            tokens = sum(map(len, missing))
            log.info("embedding %d tokens on %s", tokens, self._device)
            rounded |= bool(missing) and self._rounds
            yield from _logging_progress(self._compute(list(missing)), tokens)

        write_rows(folder, ((_key(sentence), block) for sentence, block in blocks()), "<f2")
        arithmetic = "bfloat16" if rounded else "float32"
        describe_folder(
            folder, {"model": check_folder(self._asset)["content"], "arithmetic": arithmetic}
        )

    @property
    def _rounds(self) -> bool:
        return self.bfloat16 and has_bfloat16(self._device)

    def _compute(self, sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, Block]]:
        size = _CHARACTERS_PER_FLAIR_BATCH if self._is_flair else _CHARACTERS_PER_ENCODER_CALL
        for batch in _batches(sentences, size):
            with torch.no_grad():
                vectors = self._model(batch).half().cpu().numpy()
            ends = np.cumsum([len(sentence) for sentence in batch])
            yield from zip(batch, np.split(vectors, ends[:-1]), strict=True)

    @cached_property
    def _model(self) -> Callable[[Sequence[Sentence]], Tensor]:
        # Building it draws random numbers, which must not shift those of a training job.
        with torch.random.fork_rng(devices=[]):
            if self._is_flair:
                return FlairFeatures(self._asset, self._device)
            encoder = WordEncoder(self._asset, frozen=True).to(self._device)
        encoder.model = for_inference(encoder.model, bfloat16=self._rounds)
        return encoder.eval()


def open_cache(cache: Path, asset: Path) -> Rows:
    """Return a cache's rows, and refuse one that other weights filled."""
    if check_folder(cache)["source"]["model"] != check_folder(asset)["content"]:
        raise TempnerError(
            f"was filled by other weights than {asset} now holds",
            where=cache,
            remedy="Delete this folder and run again to rebuild it.",
        )
    return Rows(cache)


def filled_in_bfloat16(cache: Path) -> bool:
    """Return whether any of its rows was. A cache that does not say is float32."""
    return bool(check_folder(cache)["source"].get("arithmetic") == "bfloat16")


def _found(cache: Rows, sentences: Sequence[Sentence]) -> Iterable[tuple[Sentence, int]]:
    """The sentences that a cache has, and the first row of each."""
    starts = cache.find([_key(sentence) for sentence in sentences]).tolist()
    return (pair for pair in zip(sentences, starts, strict=True) if pair[1] >= 0)


def _logging_progress(
    blocks: Iterable[tuple[Sentence, Block]], tokens: int
) -> Iterator[tuple[Sentence, Block]]:
    """Pass the blocks on, and log each tenth of the tokens, since a corpus can take hours."""
    done = logged = 0
    for sentence, block in blocks:
        done += len(sentence)
        if done - logged >= tokens / 10:
            log.info("embedded %d of %d tokens", done, tokens)
            logged = done
        yield sentence, block


def _batches(sentences: Sequence[Sentence], characters: int) -> Iterator[list[Sentence]]:
    """Distinct sentences, with others of their length."""
    batch: list[Sentence] = []
    for size, sentence in sorted((len(_key(s)) + len(s), s) for s in set(sentences)):
        if batch and size * len(batch) > characters:
            yield batch
            batch = []
        batch.append(sentence)
    if batch:
        yield batch
