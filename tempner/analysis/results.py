"""A study's finished runs: their scores and their predictions, each checked as it is read."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tempner.analysis.bootstrap import Floats, Predictions, Ratio, f1_ratio
from tempner.core.document import Document
from tempner.core.files import damaged
from tempner.core.tags import spans_of
from tempner.plan.finished import predictions_name, read_metrics
from tempner.plan.plan import Plan, Run
from tempner.splits.splitter import TEST, Splits


class Results:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.study = plan, plan.study
        self.splits = Splits(plan.data)
        self._metrics: dict[Path, dict[str, Any]] = {}
        self._on_test: dict[Path, Predictions] = {}

    def runs(self, strategy: str, embedding: str) -> list[Run]:
        """One per seed, in the study's order."""
        return [r for r in self.plan.runs if (r.strategy, r.embedding) == (strategy, embedding)]

    def metrics(self, run: Run) -> dict[str, Any]:
        if run.folder not in self._metrics:
            self._metrics[run.folder] = read_metrics(self.plan, run)
        return self._metrics[run.folder]

    def per_seed(self, strategy: str, embedding: str, measure: str = "f1") -> Floats:
        return np.array([self.metrics(run)[measure] for run in self.runs(strategy, embedding)])

    def mean_f1(
        self, strategies: Collection[str], among: Sequence[Run] | None = None
    ) -> pd.DataFrame:
        """A row per strategy and a column per embedding; NaN where a pair is not in the study."""
        runs = [r for r in among or self.plan.runs if r.strategy in strategies]
        scores = pd.DataFrame(
            [(run.strategy, run.embedding, self.metrics(run)["f1"]) for run in runs],
            columns=["strategy", "embedding", "f1"],
        )
        means = scores.pivot_table("f1", index="strategy", columns="embedding", aggfunc="mean")
        return means.loc[
            [name for name in strategies if name in means.index],
            [name for name in self.plan.embeddings if name in means.columns],
        ]

    def predictions(self, strategy: str, embedding: str, part: str = TEST) -> list[Predictions]:
        return [self._predictions(run, part) for run in self.runs(strategy, embedding)]

    def f1_counts(self, strategy: str, embedding: str, part: str = TEST) -> Ratio:
        documents = self.splits.part(part)
        gold, groups = [d.spans for d in documents], [d.group for d in documents]
        return f1_ratio(gold, self.predictions(strategy, embedding, part), groups)

    def _predictions(self, run: Run, part: str) -> Predictions:
        self.metrics(run)  # Refuses a run that is unfinished or whose inputs have changed.
        path, documents = run.folder / predictions_name(part), self.splits.part(part)
        if part != TEST:
            return _read_predictions(path, documents)
        if run.folder not in self._on_test:
            self._on_test[run.folder] = _read_predictions(path, documents)
        return self._on_test[run.folder]


def _read_predictions(path: Path, documents: Sequence[Document]) -> Predictions:
    blocks = path.read_bytes().decode(errors="replace").rstrip("\n").split("\n\n")
    if len(blocks) != len(documents):
        raise damaged(path, f"it has {len(blocks)} documents, not {len(documents)}")
    predictions = []
    for block, document in zip(blocks, documents, strict=True):
        fields = block.replace("\n", " ").split(" ")
        if len(fields) % 3 or tuple(fields[1::3]) != document.tags:
            raise damaged(path, f"its gold tags are not those of document {document.id}")
        predictions.append(spans_of(fields[2::3]))
    return predictions
