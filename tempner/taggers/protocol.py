"""What every tagger does, whoever trained it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from tempner.predictions.shape import Prediction
from tempner.taggers.entities import Content, Entity, entities_in, passages_from
from tempner.text.passages import Passage


class SpanTagger(ABC):
    @property
    def types(self) -> list[str] | None:
        """The entity types that it can find; None if only its output shows them."""
        return None

    @property
    def fingerprint(self) -> str | None:
        """Changes whenever its predictions could; None if that cannot be known."""
        return None

    @property
    def trained_on(self) -> set[str]:
        """The `wording_checksum` of each training document, where those are known."""
        return set()

    @abstractmethod
    def predict(self, passages: Sequence[Passage]) -> list[Prediction]:
        """One for each passage, in order. A tagger may ignore a passage's tokens."""

    def stream(self, batches: Iterable[Sequence[Passage]]) -> Iterator[list[Prediction]]:
        """Each batch's predictions. It may read ahead, and from another thread."""
        return map(self.predict, batches)

    def tag(self, texts: Iterable[Content]) -> list[list[Entity]]:
        """Each text's entities, in order. A text is a string, or a list of ready tokens."""
        passages = passages_from(texts)
        return list(map(entities_in, passages, self.predict(passages)))

    def tag_all(self, batches: Iterable[Sequence[Content]]) -> Iterator[list[list[Entity]]]:
        """`tag` for each batch, as it arrives."""
        return map(self.tag, batches)
