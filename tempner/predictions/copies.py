"""Labelled texts that copy each other, or copy a tagger's training text.

A text copies another if it has the same wording, or if that one other text has most of its runs of
words and most of its names. So a retweet with a remark is a copy, and the same phrase about other
people is not.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from tempner.core.document import Document
from tempner.corpus.sampling import by_group
from tempner.predictions.names import labelled_names
from tempner.text.sameness import SHARE_OF_RUNS, Run, copy_key, runs_of_words, text_key

Id = TypeVar("Id", bound=Hashable)

_MOST_TRIES = 20
"""For each run of words. Stock phrases would otherwise have each text compared with all others."""


class NamedText(NamedTuple):
    text: str
    names: set[str]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "NamedText":
        """Return these whole texts as one, with the names that they label."""
        return cls(" ".join(d.whole_text for d in documents), labelled_names(documents))


class CopyFinder:
    """Texts, known by their positions. Each is found as a copy only once."""

    def __init__(self, texts: Sequence[NamedText]) -> None:
        self.found: set[int] = set()
        self._names = [text.names for text in texts]
        self._runs = [runs_of_words(text.text) for text in texts]
        uses = Counter(run for runs in self._runs for run in runs)
        self._rare_runs = [_rare_runs(runs, uses) for runs in self._runs]
        self._by_wording: dict[bytes, list[int]] = defaultdict(list)
        self._by_run: dict[Run, dict[int, None]] = defaultdict(dict)
        for position, text in enumerate(texts):
            self._by_wording[copy_key(text.text)].append(position)
            for run in self._rare_runs[position]:
                self._by_run[run][position] = None

    def find_copies_of(self, text: str) -> set[int]:
        """Return the positions of the texts that copy this one, and were not found before."""
        copies = set(self._by_wording.pop(copy_key(text), ())) - self.found
        runs, key = runs_of_words(text), text_key(text)
        for run in filter(self._by_run.__contains__, runs):
            failures = 0
            for position in self._by_run[run]:
                if position in copies or self._is_copy(position, runs, key):
                    copies.add(position)
                    continue
                failures += 1
                if failures == _MOST_TRIES:
                    break
        for position in copies:
            for run in self._rare_runs[position]:
                del self._by_run[run][position]
        self.found |= copies
        return copies

    def _is_copy(self, position: int, other_runs: set[Run], other_key: str) -> bool:
        runs, names = self._runs[position], self._names[position]
        if len(runs & other_runs) < SHARE_OF_RUNS * len(runs):
            return False
        return sum(name in other_key for name in names) >= SHARE_OF_RUNS * len(names)


def _rare_runs(runs: set[Run], uses: Counter[Run]) -> list[Run]:
    """Return just so many that a text with most of the runs must have one of these."""
    may_be_absent = int((1 - SHARE_OF_RUNS) * len(runs))
    return sorted(runs, key=lambda run: (uses[run], run))[: may_be_absent + 1]


def originals_of_copies(documents: Sequence[Document]) -> dict[str, str]:
    """Return, for each source document that copies another among these, the id of that other."""
    sources = by_group(documents)
    return originals_among({source: NamedText.of(sources[source]) for source in sources})


def originals_among(texts_by_id: Mapping[Id, NamedText]) -> dict[Id, Id]:
    """Return, for each text that copies another among these, the id of that other."""
    ids, texts = list(texts_by_id), list(texts_by_id.values())
    finder, originals = CopyFinder(texts), {}
    # A retweet's remark makes it the longer text, in which the original is found.
    for position in sorted(range(len(texts)), key=lambda position: -len(texts[position].text)):
        if position not in finder.found:
            for copy in finder.find_copies_of(texts[position].text) - {position}:
                originals[ids[copy]] = ids[position]
    return originals
