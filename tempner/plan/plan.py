"""The plan: a study's settings turned into digest-named folders and training jobs."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tempner import __version__
from tempner.core.errors import TempnerError
from tempner.core.files import digest
from tempner.plan import fingerprints
from tempner.splits.splitter import train_part
from tempner.study.embeddings import Embedding, Kind, Source, frozen_model
from tempner.study.experiments import EXPERIMENTS, NEED_ONE_PERIOD, Schedule
from tempner.study.loading import CONFIG_FILE, load_embeddings, load_study, selected_config
from tempner.study.phases import Average, Timeline
from tempner.study.recipes import RECIPE_VERSION, Network, Training, resolve
from tempner.study.schema import Study

RESULTS = Path("results")
SELECTION_FILE = RESULTS / ".selected"
"""Names the study whose files are repeated at the top of `results/`."""
PLAN_JSON = "plan.json"


@dataclass(frozen=True)
class Run:
    """A row of `runs.csv`. Runs with equal schedules share one folder."""

    strategy: str
    embedding: str
    seed: int
    folder: Path


@dataclass(frozen=True)
class Job:
    """All that one training job needs."""

    run: Run
    schedule: Schedule
    parents: tuple[Path, ...]
    """The runs that end each of the schedule's first phases, which are not trained again."""
    embedding: Embedding
    network: Network
    training: Training
    twitter: bool
    synthetic: bool
    data: Path
    unlabelled: Path | None
    assets: dict[Kind, Path]
    features: Path | None
    checkpoints: Path

    @property
    def inputs(self) -> list[Path]:
        """The prepared folders that it reads, each with a `manifest.json`."""
        folders = [self.data, self.unlabelled, *self.assets.values(), self.features]
        return [folder for folder in folders if folder]


class Plan:
    """Paths are relative to the folder that the study runs in."""

    def __init__(self, name: str, study: Study) -> None:
        self.name, self.study = name, study
        self.root = RESULTS / name
        self.embeddings = {embedding.name: embedding for embedding in load_embeddings(study)}
        self.corpus = self.root / "corpus" / fingerprints.corpus_digest(study.corpus)
        splits = study.split_settings.model_dump(mode="json")
        self.data = self.root / "data" / digest([self.corpus.name, splits])
        self.unlabelled: Path | None = None
        if study.corpus.unlabelled:
            self.unlabelled = self.root / "corpus" / _unlabelled_name(study)
        self.assets: dict[Path, Source] = {}
        self.features: dict[Path, Path] = {}
        """Each feature cache, and the frozen model that fills it."""
        self.jobs: dict[Path, Job] = {}
        self.runs: list[Run] = []
        timeline = Timeline(
            tuple(map(train_part, study.train_periods)),
            self.unlabelled.name if self.unlabelled else None,
            study.strategy_settings,
        )
        self._experiments = {n: make(timeline, study.periods) for n, make in EXPERIMENTS.items()}
        self._owners: dict[Schedule, str] = {}
        for schedules in self._experiments.values():
            for run_name, schedule in schedules.items():
                self._owners.setdefault(schedule, run_name)
        for embedding in self.embeddings.values():
            self._add_runs(embedding)

    @property
    def outside_assets(self) -> list[Path]:
        """Those that are downloaded or read from the user's files, and so can be at fault."""
        return [f for f, source in self.assets.items() if not getattr(source, "generated", None)]

    def embeddings_with(self, *experiments: str) -> list[str]:
        """The embeddings that run at least one of these experiments."""
        chosen = self.study.experiments_for
        return [name for name in self.embeddings if set(experiments) & set(chosen(name))]

    def runs_of(self, *experiments: str) -> list[Run]:
        wanted = {
            (run_name, embedding)
            for experiment in experiments
            for embedding in self.embeddings_with(experiment)
            for run_name in self._experiments[experiment]
        }
        return [run for run in self.runs if (run.strategy, run.embedding) in wanted]

    def runs_named(self, names: Collection[str]) -> list[Run]:
        return [run for run in self.runs if run.strategy in names]

    def to_json(self) -> str:
        """Changes whenever any table could: tables depend on the file that holds it."""
        described = {
            "tempner": __version__,
            "name": self.name,
            "study": self.study.model_dump(mode="json"),
            "embeddings": [e.model_dump(mode="json") for e in self.embeddings.values()],
            "data": self.data.name,
            "runs": [f"{run.strategy} {run.folder.as_posix()}" for run in self.runs],
        }
        return json.dumps(described, indent=1, ensure_ascii=False) + "\n"

    def _add_runs(self, embedding: Embedding) -> None:
        chosen = self.study.experiments_for(embedding.name)
        too_much = [name for name in chosen if name not in NEED_ONE_PERIOD]
        if too_much and len(self.study.train_periods) < 2:
            raise TempnerError(
                f"experiment {too_much[0]!r} needs at least two training periods",
                where=f"study {self.name}",
                remedy="Add periods, or set `experiments: [base]`.",
            )
        assets: dict[Kind, Path] = {}
        for kind, source in embedding.sources.items():
            assets[kind] = self.root / "embeddings" / f"{kind}-{fingerprints.source_digest(source)}"
            self.assets[assets[kind]] = source
        schedules: dict[str, Schedule] = {}
        for name, experiment in self._experiments.items():
            schedules |= experiment if name in chosen else {}
        for name, schedule in schedules.items():
            for seed in self.study.seeds:
                folder = self._add_job(schedule, embedding, assets, seed)
                self.runs.append(Run(name, embedding.name, seed, folder))

    def _add_job(
        self, schedule: Schedule, embedding: Embedding, assets: dict[Kind, Path], seed: int
    ) -> Path:
        study, name = self.study, self._owners[schedule]
        network, training = resolve(study.recipe, embedding, study.network, study.training)
        tuned = embedding.tunes_encoder
        phases = fingerprints.describe(schedule)
        key = digest(
            [
                RECIPE_VERSION,
                self.data.name,
                [[folder.name for folder in assets.values()], embedding.uses_characters, tuned],
                # Defaults are left out, so that a new setting does not retrain stored studies.
                [settings.model_dump(exclude_defaults=True) for settings in (network, training)],
                seed,
                phases,
            ]
        )
        folder = self.root / "runs" / name / embedding.name / f"seed{seed}-{key}"
        if folder in self.jobs:
            return folder
        parents = []
        for length in range(1, len(schedule.phases)):
            start = Schedule(schedule.phases[:length])
            if start not in self._owners:
                break
            parents.append(self._add_job(start, embedding, assets, seed))
        assert Average() not in schedule.phases[len(parents) + 1 :], "averaged phases must be runs"
        features = None
        if frozen := frozen_model(assets, tuned_encoder=tuned):
            features = self.root / "features" / f"{frozen.name}-{self.corpus.name}"
            self.features[features] = frozen
        reads_unlabelled = self.unlabelled and self.unlabelled.name in json.dumps(phases)
        self.jobs[folder] = Job(
            run=Run(name, embedding.name, seed, folder),
            schedule=schedule,
            parents=tuple(parents),
            embedding=embedding,
            network=network,
            training=training,
            twitter=study.corpus.twitter,
            synthetic=study.synthetic,
            data=self.data,
            unlabelled=self.unlabelled if reads_unlabelled else None,
            assets=assets,
            features=features,
            checkpoints=self.root / "checkpoints" / f"{name}-{embedding.name}-{folder.name}",
        )
        return folder


def _unlabelled_name(study: Study) -> str:
    return f"unlabelled-{fingerprints.unlabelled_digest(study.corpus)}"


def load_plan(config: Mapping[str, Any] | None = None) -> Plan:
    """The plan for `config/config.yaml`, under any `--config` values."""
    overrides = selected_config() | dict(config or {})
    overrides.pop("compute", None)  # Where jobs run is no part of a study, nor of any digest.
    if "study" not in overrides:
        raise TempnerError("it names no study", where=CONFIG_FILE, remedy="Add `study:`.")
    name = str(overrides.pop("study"))
    return Plan(name, load_study(name, overrides))
