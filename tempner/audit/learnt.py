"""The text that taggers learnt from, which must not be in their scores."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from os import PathLike

from tempner.core.document import Document
from tempner.corpus.options import ReadOptions
from tempner.corpus.reading import Corpus, read_corpus
from tempner.corpus.sampling import by_group
from tempner.corpus.segments import without_segment
from tempner.corpus.sources import Paths, as_paths
from tempner.predictions.copies import CopyFinder, NamedText
from tempner.taggers.training_text import checksums_in, is_trained_on
from tempner.text.sameness import text_key
from tempner.text.tokenising import placeholder_for
from tempner.text.whole import Labelled, whole_texts

TrainedOn = Paths | Corpus | Sequence[Corpus]


@dataclass(frozen=True)
class Learnt:
    corpora: Sequence[Corpus]
    checksums: Set[str]
    """Of more training text, which only the taggers' descriptions know."""

    @property
    def documents(self) -> list[Document]:
        """Return the documents of all the corpora."""
        return [document for corpus in self.corpora for document in corpus.documents]

    def without(self, texts: Sequence[Labelled]) -> list[Labelled]:
        """Return the texts that were not learnt from, and copy none that was."""
        checksums = checksums_in(self.documents).union(self.checksums)
        if not checksums:
            return list(texts)
        documents = [text.document for text in texts]
        known = {n for n, d in enumerate(documents) if _is_known(d, checksums)}
        finder = CopyFinder([NamedText.of([document]) for document in documents])
        for position in known:
            finder.find_copies_of(documents[position].whole_text)
        for corpus in self.corpora:
            training = (text.document for text in whole_texts(corpus.documents))
            for sentences in by_group(training).values():
                finder.find_copies_of(NamedText.of(sentences).text)
        known |= finder.found
        learnt_sources = _mostly_among(documents, known)
        return [
            text
            for position, text in enumerate(texts)
            if position not in known and text.document.group not in learnt_sources
        ]


def _is_known(document: Document, checksums: Set[str]) -> bool:
    """Only one of the model and the labels may have placeholders for usernames and URLs."""
    words = document.whole_text.split()
    spellings = [document.tokens, words, list(map(placeholder_for, words))]
    distinct = {text_key(tokens): tokens for tokens in reversed(spellings)}
    return any(is_trained_on(tokens, checksums) for tokens in distinct.values())


def _mostly_among(documents: Sequence[Document], positions: Set[int]) -> set[str]:
    """Return the source documents most of whose sentences are at these positions."""
    sentences = by_group(documents)
    among = by_group(documents[position] for position in positions)
    return {group for group in among if len(among[group]) > len(sentences[group]) / 2}


def training_corpora(trained_on: TrainedOn | None, options: ReadOptions) -> list[Corpus]:
    """Return each path's corpus. Training text needs no ids, dates or segments."""
    if trained_on is None:
        return []
    unneeded = dict.fromkeys(("id_field", "date_field", "annotator_field", "test_questions"))
    options = without_segment(options).model_copy(update=unneeded)
    several = [trained_on] if isinstance(trained_on, str | PathLike | Corpus) else trained_on
    return [
        given if isinstance(given, Corpus) else read_corpus(as_paths(given), options, dated=False)
        for given in several
    ]
