"""Some runs' predictions and scores, beside the gold that they are judged by."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tempner.core.document import Document
from tempner.core.errors import TempnerError
from tempner.core.files import read_json
from tempner.core.periods import Period
from tempner.predictions.alignment import Predictions, token_spans
from tempner.predictions.copies import originals_of_copies
from tempner.predictions.names import names_in
from tempner.predictions.storage import read_predictions
from tempner.splits.splitter import TEST
from tempner.splits.storage import Splits
from tempner.statistics.bootstrap import Floats, Ratio, f1_ratio
from tempner.study.runs import METRICS, Role, Run, RunSet, variant_key
from tempner.study.strategies.ensemble import DECODING
from tempner.text.whole import with_text

Count = Callable[[Sequence[Predictions]], Ratio]
"""From each seed's predictions to their counts."""


@dataclass(frozen=True)
class Results(RunSet):
    """What a table is computed from. It reads the runs' files as they are needed."""

    @classmethod
    def of(cls, runs: RunSet) -> "Results":
        """Return the results of these runs."""
        return cls(**vars(runs))

    @cached_property
    def splits(self) -> Splits:
        """Return the study's prepared parts."""
        return Splits(self.data)

    @property
    def train_periods(self) -> tuple[Period, ...]:
        """Return the training periods, from old to new."""
        return self.periods[:-1]

    @property
    def test_period(self) -> Period:
        """Return the newest period."""
        return self.periods[-1]

    @property
    def seed_count(self) -> int:
        """Return how many different seeds the runs have."""
        return len({run.seed for run in self.runs})

    def embeddings(self, *roles: Role) -> list[str]:
        """Return the embeddings that have runs, or runs of these roles."""
        runs = (run for run in self.runs if not roles or run.role in roles)
        return list(dict.fromkeys(run.embedding for run in runs))

    def strategies(self, embedding: str, role: Role) -> list[str]:
        """Return the strategies of an embedding's runs of this role."""
        runs = self.seeds(embedding, role=role)
        return list(dict.fromkeys(run.strategy for run in runs if run.strategy))

    def seeds(self, embedding: str, **described: object) -> list[Run]:
        """Return the runs that fit a description, such as `role="period", period=first`."""
        return [
            run
            for run in self.runs
            if run.embedding == embedding
            and all(getattr(run, name) == value for name, value in described.items())
        ]

    def names_in(self, part: str, entity_type: str | None = None) -> set[str]:
        """Return the names that a part labels, of one type or of any."""
        return names_in(self.splits.part(part), entity_type)

    def units(self, part: str) -> list[str]:
        """Return what each document of a part is resampled with: its source document's copies."""
        if part not in self._units:
            documents = self.splits.part(part)
            originals = originals_of_copies(list(map(with_text, documents)))
            self._units[part] = [originals.get(d.group, d.group) for d in documents]
        return self._units[part]

    def training_documents(self, run: Run) -> list[Document]:
        """Return the documents that a run's first phase draws on."""
        key = run.folder, run.seed
        if key not in self._training:
            parts = (self.splits.for_seed(part, run.seed) for part in run.training)
            self._training[key] = [document for documents in parts for document in documents]
        return self._training[key]

    def metrics(self, run: Run) -> dict[str, Any]:
        """Return a run's `metrics.json`. A missing run is an error, so no mean drops a seed."""
        if run.folder not in self._metrics:
            if not ((run.folder / METRICS).is_file() and run.predictions[run.test].is_file()):
                raise TempnerError(
                    f"seed {run.seed} of {run.name} with {run.embedding} is not finished",
                    where=run.folder,
                    remedy="Run the study again to train and score it.",
                )
            self._metrics[run.folder] = read_json(run.folder / METRICS)
        return self._metrics[run.folder]

    def per_seed(self, runs: Sequence[Run], measure: str = "f1") -> Floats:
        """Return one of the metrics for each of these runs."""
        return np.array([self.metrics(run)[measure] for run in runs])

    def f1_columns(self, runs: Sequence[Run]) -> dict[str, object]:
        """Return a table's columns for the test F1 of these seeds."""
        return seed_columns(self.per_seed(distinct_models(runs)))

    def mean_f1(self, names: Collection[str]) -> pd.DataFrame:
        """Return a row per name and a column per embedding, NaN where the study lacks the pair."""
        runs = (run for run in self.runs if run.name in names)
        scores = pd.DataFrame(
            [(run.name, run.embedding, self.metrics(run)["f1"]) for run in runs],
            columns=["strategy", "embedding", "f1"],
        )
        means = scores.pivot_table("f1", index="strategy", columns="embedding", aggfunc="mean")
        return means.loc[
            [name for name in names if name in means.index],
            [name for name in self.embeddings() if name in means.columns],
        ]

    def predictions(self, runs: Sequence[Run], part: str = TEST) -> list[Predictions]:
        """Return each run's entities in the documents of a part."""
        return [self._read(run, part, run.predictions[part]) for run in runs]

    def f1_counts(self, runs: Sequence[Run], part: str = TEST) -> Ratio:
        """Return the counts behind these runs' F1 on a part."""
        key = part, *(run.folder for run in runs)
        if key not in self._counts:
            self._counts[key] = self._count_f1(part, self.predictions(runs, part))
        return self._counts[key]

    def variant_counts(self, run: Run, variant: str, count: Count | None = None) -> Ratio:
        """Return the counts of an ensemble's variant on the next period, by default for F1.

        An ensemble has no seeds of its own, so its counts with each member left out come along.
        """

        def read(member: int | None) -> Predictions:
            return self._read(
                run, run.test, run.predictions[variant_key(run.test, variant, member)]
            )

        count = count or partial(self._count_f1, run.test)
        members = range(run.members)
        if variant == DECODING:  # Each member decodes alone.
            return count([read(member) for member in members])
        without_each = count([read(member) for member in members]) if run.members > 1 else None
        return replace(count([read(None)]), without_each=without_each)

    def _count_f1(self, part: str, seeds: Sequence[Predictions]) -> Ratio:
        gold = [document.spans for document in self.splits.part(part)]
        return f1_ratio(gold, seeds, self.units(part))

    def _read(self, run: Run, part: str, path: Path) -> Predictions:
        self.metrics(run)  # Refuses a run that is not finished.
        documents = self.splits.part(part)
        return list(map(token_spans, read_predictions(path, documents), documents))

    @cached_property
    def _metrics(self) -> dict[Path, dict[str, Any]]:
        return {}

    @cached_property
    def _training(self) -> dict[tuple[Path, int], list[Document]]:
        return {}

    @cached_property
    def _units(self) -> dict[str, list[str]]:
        return {}

    @cached_property
    def _counts(self) -> dict[tuple[object, ...], Ratio]:
        return {}


def distinct_models(runs: Sequence[Run]) -> list[Run]:
    """Return one run for each model. Where a trainer takes no seed, all seeds may share one."""
    return list({run.folder: run for run in runs}.values())


def seed_columns(f1: Floats) -> dict[str, object]:
    """Return a table's columns for an F1 by seed: its mean, spread, range and count."""
    return {
        "f1": f1.mean(),
        "sd": f1.std(ddof=1) if len(f1) > 1 else math.nan,
        "min": f1.min(),
        "max": f1.max(),
        "seeds": len(f1),
    }
