"""tempner's own model as a tagger."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path

import torch

from tempner import __version__
from tempner.core.files import digest
from tempner.core.manifests import check_folder
from tempner.core.tags import Span, spans_of
from tempner.model.device import choose_device
from tempner.model.marginals import SpanMarginals
from tempner.model.model import Model
from tempner.model.storage import load_model
from tempner.predictions.shape import Prediction, ScoredSpan
from tempner.taggers.entities import Content, Entity, entities_in, passages_from
from tempner.text.conventions import Tokeniser
from tempner.text.passages import Passage
from tempner.text.sentences import sentence_ranges
from tempner.text.tokenising import Token, placeholder_for, whole_characters

Sentences = Sequence[Sequence[Token]]


class Tagger:
    def __init__(self, model: Model) -> None:
        self._model = model
        spec = model.spec
        self._tokenise = Tokeniser(
            spec.conventions, twitter=spec.twitter, placeholders=spec.placeholders
        )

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

    @cached_property
    def fingerprint(self) -> str:
        """Of its settings, vocabularies, weights and pretrained parts, wherever they are stored."""
        model, weights = self._model, hashlib.sha256()
        for tensor in model.network.state_dict().values():
            weights.update(tensor.cpu().contiguous().view(-1).view(torch.uint8).numpy().data)
        assets = {kind: check_folder(p)["content"] for kind, p in model.pretrained.assets.items()}
        described = [model.spec.model_dump(mode="json"), model.words.items, model.characters.items]
        return digest([__version__, described, weights.hexdigest(), assets])

    def tag(self, texts: Iterable[Content]) -> list[list[Entity]]:
        """Each text's entities, in order. A text is a string, or a list of ready tokens."""
        passages = passages_from(texts)
        sentences = [_in_sentences(self._tokens(passage)) for passage in passages]
        return list(map(entities_in, passages, self._predict(sentences, candidates=False)))

    def predict(self, passages: Sequence[Passage], *, candidates: bool = False) -> list[Prediction]:
        """Given tokens are read as they are, as one sentence.

        With `candidates`, each prediction also has every span and type above 0.01.
        """
        sentences = [[p.tokens] if p.tokens else _in_sentences(self._tokens(p)) for p in passages]
        return self._predict(sentences, candidates=candidates)

    def _tokens(self, passage: Passage) -> list[Token]:
        if passage.tokens is None:
            return self._tokenise(whole_characters(passage.text)[0])
        given = [t._replace(text=whole_characters(t.text)[0]) for t in passage.tokens]
        if self._model.spec.placeholders:
            given = [token._replace(text=placeholder_for(token.text)) for token in given]
        return [token for token in given if token.text.strip()]

    @torch.no_grad()
    def _predict(self, passages: Sequence[Sentences], *, candidates: bool) -> list[Prediction]:
        model = self._model
        sentences = [(number, tokens) for number, own in enumerate(passages) for tokens in own]
        chosen: list[list[ScoredSpan]] = [[] for _ in passages]
        plausible: list[list[ScoredSpan]] = [[] for _ in passages]

        def add(found: list[list[ScoredSpan]], sentence: int, span: Span, chance: float) -> None:
            number, tokens = sentences[sentence]
            start, end = tokens[span.start].start, tokens[span.end - 1].end
            found[number].append(ScoredSpan(start, end, span.type, chance))

        words = [tuple(token.text for token in tokens) for _, tokens in sentences]
        for members, batch, emissions in model.emissions(model.encode(words)) if words else ():
            marginals = SpanMarginals(model.network.crf, model.spec.tags, emissions, batch.mask)
            for column, tags in enumerate(model.decode(emissions, batch.mask)):
                for span in spans_of(tags):
                    add(chosen, members[column], span, marginals.of(column, span))
            for column, span, chance in marginals.above() if candidates else ():
                add(plausible, members[column], span, chance)
        return [
            Prediction(tuple(sorted(spans)), tuple(sorted(others)) if candidates else None)
            for spans, others in zip(chosen, plausible, strict=True)
        ]


def _in_sentences(tokens: list[Token]) -> Sentences:
    return [tokens[start:end] for start, end in sentence_ranges([t.text for t in tokens])]
