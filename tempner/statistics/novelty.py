"""How well a tagger finds the names that it knows, and those that it does not."""

from collections.abc import Sequence, Set

from tempner.core.document import Document
from tempner.predictions.alignment import Predictions
from tempner.statistics.bootstrap import Ratio, sums_by_seed


def recall_by_novelty(
    documents: Sequence[Document],
    units: Sequence[str],
    seeds: Sequence[Predictions],
    known: Set[str],
    *,
    seen: bool,
) -> Ratio:
    """Return the recall of the gold mentions whose names are `known`, or of the others.

    Documents with the same unit are resampled together.
    """
    wanted = [
        [span for span in document.spans if (document.surface(span) in known) == seen]
        for document in documents
    ]
    correct, _, gold = sums_by_seed(wanted, seeds, units)
    return Ratio(correct, gold)
