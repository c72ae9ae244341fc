"""What every tagger does, whoever trained it."""

from collections.abc import Sequence
from typing import Protocol

from tempner.predictions.shape import Prediction
from tempner.text.passages import Passage


class SpanTagger(Protocol):
    @property
    def types(self) -> list[str] | None:
        """The entity types that it can find; None if only its output shows them."""

    @property
    def fingerprint(self) -> str | None:
        """Changes whenever its predictions could; None if that cannot be known."""

    def predict(self, passages: Sequence[Passage]) -> list[Prediction]:
        """One for each passage, in order. A tagger may ignore a passage's tokens."""
