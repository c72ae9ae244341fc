"""Buy labels for some of the later text, at random or where the model is in doubt, and retrain."""

from abc import abstractmethod
from dataclasses import dataclass, replace

from tempner.core.document import Document
from tempner.corpus.sampling import sample
from tempner.splits.draws import Part
from tempner.study.phases import PhaseInputs, Phases, Pool, Train, TrainingData
from tempner.trainers.protocol import TrainingExample

METHODS = ("random", "select")
"""Those that the experiment always runs."""


@dataclass(frozen=True)
class _WithMoreLabels(TrainingData):
    """The documents of `parts`, and so many tokens' worth of those of `pool`."""

    also_reads = ("ids",)

    pool: tuple[Part, ...]
    tokens: int

    @abstractmethod
    def buy(self, pool: list[Document], inputs: PhaseInputs) -> list[Document]:
        """Return the documents that get labels."""

    def examples(self, inputs: PhaseInputs) -> list[TrainingExample]:
        pool = [document for part in self.pool for document in inputs.part(part)]
        bought = self.buy(pool, inputs)
        return [TrainingExample(document) for document in (*self.documents(inputs), *bought)]


@dataclass(frozen=True)
class WithBoughtLabels(_WithMoreLabels):
    by_doubt: bool

    def buy(self, pool: list[Document], inputs: PhaseInputs) -> list[Document]:
        if self.by_doubt:
            return inputs.choose("select", pool, self.tokens)
        return sample(pool, self.tokens, "tokens", f"bought/{inputs.seed}")


@dataclass(frozen=True)
class WithRandomSentences(_WithMoreLabels):
    def buy(self, pool: list[Document], inputs: PhaseInputs) -> list[Document]:
        apart = [replace(sentence, parent=None) for sentence in pool]
        drawn = {s.id for s in sample(apart, self.tokens, "tokens", f"bought/{inputs.seed}")}
        return [sentence for sentence in pool if sentence.id in drawn]


@dataclass(frozen=True)
class WithLeastConfident(_WithMoreLabels):
    @property
    def reads_seed(self) -> bool:
        return False

    def buy(self, pool: list[Document], inputs: PhaseInputs) -> list[Document]:
        return inputs.choose("least_confidence", pool, self.tokens)


def labelling(known: tuple[Part, ...], pool: tuple[Part, ...], method: str, tokens: int) -> Phases:
    """Return the phases that train on `known`, and on so many tokens picked from `pool`."""
    if method == "random":
        return (Train(WithBoughtLabels(known, pool, tokens, by_doubt=False)),)
    if method == "random_sentences":
        return (Train(WithRandomSentences(known, pool, tokens)),)
    bought: TrainingData
    if method == "select":
        bought = WithBoughtLabels(known, pool, tokens, by_doubt=True)
    else:
        bought = WithLeastConfident(known, pool, tokens)
    return (Train(Pool(known)), Train(bought, afresh=True))
