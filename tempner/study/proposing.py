"""The settings of a new study, chosen from its corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tempner.core.periods import Period
from tempner.corpus.options import ReadOptions
from tempner.corpus.proposing import are_tweets, propose_embedding, propose_periods
from tempner.corpus.reading import Corpus, read_corpus
from tempner.study.experiments import propose_experiments
from tempner.text.tokenising import is_unspaced


def propose_study(
    paths: Sequence[Path], options: ReadOptions, embeddings: list[str] | None, seeds: int
) -> tuple[Corpus, dict[str, Any]]:
    if "twitter" not in options.model_fields_set:
        lenient = options.model_copy(update={"twitter": False, "allow_implausible": True})
        documents = read_corpus(paths, lenient).documents
        tweets = are_tweets(documents) and not is_unspaced(d.whole_text for d in documents)
        options = options.model_copy(update={"twitter": tweets})
    corpus = read_corpus(paths, options)
    *training, test = propose_periods(corpus.documents)
    last = Period.model_validate(test)
    tested = (d.date for d in corpus.documents if d.split == "test" and d.date)
    if "official_splits" not in options.model_fields_set and not all(map(last.holds, tested)):
        # They were made for other periods, and would keep much of the corpus out of training.
        options = options.model_copy(update={"official_splits": False})
    return corpus, {
        "corpus": {"paths": [path.as_posix() for path in paths]}
        | options.model_dump(mode="json", exclude_defaults=True)
        | {"twitter": options.twitter},
        "train_periods": training,
        "test_period": test,
        "per_period": "smallest",
        "embeddings": embeddings or [propose_embedding(corpus.documents)],
        "experiments": propose_experiments(len(training)),
        "seeds": seeds,
    }
