"""Raw text to entities, with offsets into that text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import torch

from tempner.core.placeholders import PLAIN_TEXT
from tempner.core.tags import spans_of
from tempner.model.device import choose_device
from tempner.model.model import Model
from tempner.model.storage import load_model
from tempner.predictions.shape import Prediction, ScoredSpan
from tempner.text.passages import Passage
from tempner.text.sentences import sentence_ranges
from tempner.text.tokenising import Token, tokenise, whole_characters


@dataclass(frozen=True)
class Entity:
    """`text` is `original[start:end]`, with offsets in code points."""

    start: int
    end: int
    text: str
    type: str
    confidence: float
    """The CRF's probability of exactly this span and type. It is not calibrated."""


class Tagger:
    def __init__(self, model: Model) -> None:
        self._model = model

    @classmethod
    def load(cls, path: str | PathLike[str], *, device: str | None = None) -> "Tagger":
        """Open `results/<study>/model`, a run's folder or an exported one."""
        return cls(load_model(Path(path), choose_device(device)))

    @property
    def types(self) -> list[str]:
        return sorted({tag[2:] for tag in self._model.spec.tags[1:]})

    @property
    def synthetic(self) -> bool:
        """Whether it was trained on the demo's generated text."""
        return self._model.spec.synthetic

    def tag(self, texts: Iterable[str]) -> list[list[Entity]]:
        """Each text's entities, in order."""
        if isinstance(texts, str):
            raise TypeError("tag() takes a list of texts: write tag([text])")
        passages = [Passage(text) for text in texts]
        return [
            [Entity(a, b, passage.text[a:b], kind, score or 0.0) for a, b, kind, score in p.spans]
            for passage, p in zip(passages, self.predict(passages), strict=True)
        ]

    @torch.no_grad()
    def predict(self, passages: Sequence[Passage]) -> list[Prediction]:
        """Given tokens are read as they are, as one sentence."""
        sentences = [
            (number, tokens)
            for number, passage in enumerate(passages)
            for tokens in ([list(passage.tokens)] if passage.tokens else self._cut(passage.text))
        ]
        found: list[list[ScoredSpan]] = [[] for _ in passages]
        if not sentences:
            return [Prediction(()) for _ in passages]
        model = self._model
        data = model.encode([tuple(token.text for token in tokens) for _, tokens in sentences])
        for chosen, batch, emissions in model.emissions(data):
            decoded = model.decode(emissions, batch.mask)
            spans = [(column, s) for column, tags in enumerate(decoded) for s in spans_of(tags)]
            if not spans:
                continue
            chances = model.network.crf.span_probabilities(emissions, batch.mask, spans).tolist()
            for (column, span), chance in zip(spans, chances, strict=True):
                number, tokens = sentences[chosen[column]]
                start, end = tokens[span.start].start, tokens[span.end - 1].end
                found[number].append(ScoredSpan(start, end, span.type, chance))
        return [Prediction(tuple(sorted(spans))) for spans in found]

    def _cut(self, text: str) -> list[list[Token]]:
        spec = self._model.spec
        text, _ = whole_characters(text)
        tokens = tokenise(text, twitter=spec.twitter)
        if not spec.placeholders:
            tokens = [
                t._replace(text=text[t.start : t.end]) if t.text in PLAIN_TEXT else t
                for t in tokens
            ]
        return [tokens[start:end] for start, end in sentence_ranges([t.text for t in tokens])]
