"""Frozen contextual features: from a cache keyed by content where it has them, else live."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tempner.core.errors import TempnerError
from tempner.core.manifests import check_folder, describe_folder
from tempner.embeddings.encoders import WordEncoder
from tempner.embeddings.flair_models import FlairFeatures
from tempner.embeddings.rows import Rows, write_rows

Sentence = tuple[str, ...]
Block = NDArray[np.float16]
_CHARACTERS_PER_BATCH = 3000


def _key(sentence: Sentence) -> str:
    return " ".join(sentence)


class Features:
    """Live features are rounded to half precision too, so that they equal the cached ones."""

    def __init__(self, asset: Path, device: torch.device, cache: Path | None = None) -> None:
        self._asset, self._device = asset, device
        self._cache = None
        if cache:
            if check_folder(cache)["source"]["model"] != check_folder(asset)["content"]:
                raise TempnerError(
                    f"was filled by other weights than {asset} now holds",
                    where=cache,
                    remedy="Delete this folder and run again to rebuild it.",
                )
            self._cache = Rows(cache)

    @property
    def width(self) -> int:
        return self._cache.width if self._cache else int(self.of([("a",)]).shape[1])

    def of(self, sentences: Sequence[Sentence]) -> Tensor:
        """[all tokens, width], in half precision."""
        blocks: dict[Sentence, Block] = {}
        if self._cache:
            starts = self._cache.find([_key(sentence) for sentence in sentences])
            for sentence, start in zip(sentences, starts, strict=True):
                if start >= 0:
                    blocks[sentence] = self._cache.matrix[start : start + len(sentence)]
        blocks.update(self._compute([s for s in sentences if s not in blocks]))
        return torch.from_numpy(np.concatenate([blocks[sentence] for sentence in sentences]))

    def fill_cache(self, sentences: Sequence[Sentence], folder: Path) -> None:
        blocks = ((_key(sentence), block) for sentence, block in self._compute(sentences))
        write_rows(folder, blocks, "<f2")
        describe_folder(folder, {"model": check_folder(self._asset)["content"]})

    def _compute(self, sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, Block]]:
        for batch in _batches(sentences):
            with torch.no_grad():
                vectors = self._model(batch).half().cpu().numpy()
            ends = np.cumsum([len(sentence) for sentence in batch])
            yield from zip(batch, np.split(vectors, ends[:-1]), strict=True)

    @cached_property
    def _model(self) -> Callable[[Sequence[Sentence]], Tensor]:
        # Building it draws random numbers, which must not shift those of a training job.
        with torch.random.fork_rng(devices=[]):
            if (self._asset / "forward.json").is_file():
                return FlairFeatures(self._asset, self._device)
            encoder = WordEncoder(self._asset, frozen=True).to(self._device).eval()
        if self._device.type == "cpu" and torch.backends.mkldnn.is_available():
            _use_onednn(encoder)
        return encoder


def _batches(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    """Distinct sentences, with others of their length."""
    batch: list[Sentence] = []
    for size, sentence in sorted((len(_key(s)) + len(s), s) for s in set(sentences)):
        if batch and size * len(batch) > _CHARACTERS_PER_BATCH:
            yield batch
            batch = []
        batch.append(sentence)
    if batch:
        yield batch


class _OneDnnLinear(nn.Module):
    """On AMD processors oneDNN multiplies matrices 1.6 times as fast as the default, MKL."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._weight, self._bias = linear.weight.detach().to_mkldnn(), linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs.to_mkldnn(), self._weight).to_dense().add_(self._bias)


def _use_onednn(module: nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is nn.Linear and child.bias is not None:
            setattr(module, name, _OneDnnLinear(child))
        else:
            _use_onednn(child)
