"""Entities as users get them, from any tagger."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import cast

from tempner.predictions.shape import Prediction
from tempner.text.passages import Passage, passage_from_tokens

Content = str | Sequence[str]
"""Running text, or ready tokens."""


@dataclass(frozen=True)
class Entity:
    """`text` is `original[start:end]`, with offsets in code points."""

    start: int
    end: int
    text: str
    type: str
    confidence: float | None
    """From tempner's own model, the CRF's probability of exactly this span and type. It is not
    calibrated. None from another tagger that gives no scores."""
    probability = cast("float | None", None)
    """From a shipped model, the calibrated chance that it is right."""


@dataclass(frozen=True)
class TokenEntity(Entity):
    """An entity in ready tokens. `start` and `end` count in the tokens joined by spaces."""

    token_start: int
    token_end: int
    """The entity is `tokens[token_start:token_end]`."""


@dataclass(frozen=True)
class CalibratedEntity(Entity):
    probability: float


@dataclass(frozen=True)
class CalibratedTokenEntity(TokenEntity):
    probability: float


def with_probability(entity: Entity, probability: float) -> Entity:
    kind = CalibratedTokenEntity if isinstance(entity, TokenEntity) else CalibratedEntity
    return kind(**vars(entity), probability=probability)


def as_json(entity: Entity) -> dict[str, object]:
    return {k: round(v, 4) if isinstance(v, float) else v for k, v in vars(entity).items()}


def passages_from(contents: Iterable[Content]) -> list[Passage]:
    if isinstance(contents, str):
        raise TypeError("tag() takes a list of texts: write tag([text])")
    return [Passage(c) if isinstance(c, str) else passage_from_tokens(c) for c in contents]


def entities_in(passage: Passage, prediction: Prediction) -> list[Entity]:
    rows = [(a, b, passage.text[a:b], kind, score) for a, b, kind, score in prediction.spans]
    if passage.tokens is None:
        return [Entity(*row) for row in rows]
    starts, ends = [t.start for t in passage.tokens], [t.end for t in passage.tokens]
    return [
        TokenEntity(*row, bisect_right(ends, row[0]), bisect_left(starts, row[1])) for row in rows
    ]
