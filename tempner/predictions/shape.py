"""What a tagger says about one text."""

from dataclasses import dataclass
from typing import NamedTuple


class ScoredSpan(NamedTuple):
    """Code points `start` up to, but not including, `end`."""

    start: int
    end: int
    type: str
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Prediction:
    spans: tuple[ScoredSpan, ...]
    """The entities that the tagger chose, in order."""
    candidates: tuple[ScoredSpan, ...] | None = None
    """Every plausible span with its probability, chosen or not, if the tagger gave them."""
