"""The settings of a new study, chosen from its corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tempner.corpus.options import ReadOptions
from tempner.corpus.proposing import propose_embedding, propose_periods
from tempner.corpus.reading import Corpus, read_corpus
from tempner.study.experiments import propose_experiments


def propose_study(
    paths: Sequence[Path], options: ReadOptions, embeddings: list[str] | None, seeds: int
) -> tuple[Corpus, dict[str, Any]]:
    corpus = read_corpus(paths, options)
    *training, test = propose_periods(corpus.documents)
    return corpus, {
        "corpus": {"paths": [path.as_posix() for path in paths]}
        | options.model_dump(mode="json", exclude_defaults=True),
        "train_periods": training,
        "test_period": test,
        "per_period": "smallest",
        "embeddings": embeddings or [propose_embedding(corpus.documents)],
        "experiments": propose_experiments(len(training)),
        "seeds": seeds,
    }
