"""All that one job needs to know: to train a run, or to score a finished one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tempner.study.embeddings import Embedding, Kind
from tempner.study.phases import Phases
from tempner.study.recipes import Network, Training


@dataclass(frozen=True)
class TrainingJob:
    name: str
    seed: int
    folder: Path
    definition: dict[str, Any]
    """What decides the weights, and so names the folder."""
    phases: Phases
    parents: tuple[Path, ...]
    """The runs that end each of the first phases, which are not trained again."""
    types: tuple[str, ...]
    embedding: Embedding
    network: Network
    training: Training
    twitter: bool
    synthetic: bool
    data: Path
    assets: dict[Kind, Path]
    features: Path | None
    checkpoints: Path

    @property
    def inputs(self) -> list[Path]:
        """The prepared folders that it reads, each with a `manifest.json`."""
        return [folder for folder in (self.data, *self.assets.values(), self.features) if folder]


@dataclass(frozen=True)
class ScoringJob:
    folder: Path
    data: Path
    test: str
    """The part behind `test.conll` and the scores in `metrics.json`."""
    parts: tuple[str, ...]
    """All that the run predicts, `test` among them."""
    features: Path | None
