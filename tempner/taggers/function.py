"""Any Python function from a list of texts to a list of spans for each."""

from collections.abc import Callable, Iterable, Sequence

from tempner.core.errors import TempnerError
from tempner.predictions.shape import Prediction
from tempner.taggers.protocol import SpanTagger
from tempner.taggers.spans import checked_prediction
from tempner.text.passages import Passage

TaggingFunction = Callable[[list[str]], Iterable[object]]


class FunctionTagger(SpanTagger):
    def __init__(self, function: TaggingFunction) -> None:
        self._function = function
        self._name = f"the function {getattr(function, '__name__', type(function).__name__)}"

    def predict(self, passages: Sequence[Passage]) -> list[Prediction]:
        texts = [passage.text for passage in passages]
        found = list(self._function(texts)) if texts else []
        if len(found) != len(texts):
            cause = f"gave {len(found):,} lists of entities for {len(texts):,} texts"
            raise TempnerError(cause, where=self._name)
        return [checked_prediction(*pair, self._name) for pair in zip(found, texts, strict=True)]
