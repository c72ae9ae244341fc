"""A study file, validated. `docs/studies.md` describes each setting."""

from itertools import pairwise
from pathlib import Path
from typing import Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from tempner.core.errors import did_you_mean
from tempner.core.settings import Settings
from tempner.corpus.datasets.demo import DemoSettings
from tempner.corpus.datasets.published import PUBLISHED
from tempner.corpus.options import ReadOptions
from tempner.splits.splitter import SplitSettings
from tempner.study.experiments import EXPERIMENTS, PAPER_EXPERIMENTS
from tempner.study.phases import StrategySettings
from tempner.study.strategies.catalogue import CONTROLS, STRATEGIES
from tempner.study.strategies.ensemble import ENSEMBLE, STUDENT, EnsembleSettings
from tempner.study.trainers import TrainerEntry
from tempner.trainers.bilstm.embeddings.sources import Embedding
from tempner.trainers.bilstm.settings import Network, Preset, Training
from tempner.trainers.protocol import Trainer

MOST_SEEDS = 100
MOST_PERIODS = 200


class CorpusSettings(ReadOptions):
    """Where the annotations come from, and how to read them."""

    paths: tuple[Path, ...] = ()
    published: str | None = None
    generate: DemoSettings | None = None
    unlabelled: tuple[Path, ...] = ()

    @field_validator("paths", "unlabelled", mode="before")
    @classmethod
    def _accept_one_path(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        sources = [source for source in (self.paths, self.published, self.generate) if source]
        if len(sources) != 1:
            raise ValueError("give exactly one of paths, published and generate")
        if self.published and self.published not in PUBLISHED:
            remedy = did_you_mean(self.published, PUBLISHED)
            raise ValueError(f"no published corpus is called {self.published!r}. {remedy}")
        return self

    @property
    def read_options(self) -> ReadOptions:
        """Return the settings that say how to read the files."""
        options = {name: getattr(self, name) for name in ReadOptions.model_fields}
        if self.published:
            options["format"] = PUBLISHED[self.published].format
        return ReadOptions(**options)


class BacktestSettings(Settings):
    strategies: tuple[str, ...] = ("base", "finetune", "weighting")
    """Base is trained whether it is listed or not, since the others are compared with it."""

    @field_validator("strategies")
    @classmethod
    def _check_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        known = (*STRATEGIES, ENSEMBLE)
        for name in names:
            if name not in known:
                raise ValueError(f"there is no strategy {name!r}. {did_you_mean(name, known)}")
        return names


class LabellingSettings(Settings):
    budgets: tuple[PositiveInt, ...] = Field(
        default=(4000, 8000, 16000), min_length=1, max_length=20
    )
    """In tokens."""
    known_periods: PositiveInt | None = None
    """How many training periods keep their labels. By default the first quarter."""
    least_confidence: bool = False
    """Also buy the texts with the least sure entities, as a plain rival for `select`."""
    random_sentences: bool = False
    """Also buy single sentences at random. The method `random` buys whole documents."""


class ShipSettings(Settings):
    recipe: str | None = None
    """A strategy, `ensemble` or `student`. By default, the one that did best on held-out data."""
    embedding: str | None = None

    @field_validator("recipe")
    @classmethod
    def _check_name(cls, name: str | None) -> str | None:
        known = (
            *(strategy for strategy in STRATEGIES if strategy not in CONTROLS),
            ENSEMBLE,
            STUDENT,
        )
        if name is not None and name not in known:
            raise ValueError(f"there is no recipe {name!r}. {did_you_mean(name, known)}")
        return name


class Baseline(Settings):
    """A tagger to beat, such as the one in production."""

    tagger: str = Field(min_length=1)
    map: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _accept_a_tagger_alone(cls, value: object) -> object:
        return {"tagger": value} if isinstance(value, str) else value


class Study(SplitSettings):
    description: str = ""
    corpus: CorpusSettings
    embeddings: tuple[str | Embedding, ...] = ()
    """For tempner's BiLSTM: names from `config/embeddings.yaml`, or definitions."""
    trainers: tuple[TrainerEntry, ...] = ()
    """Other kinds of model. A trainer's name stands wherever an embedding's does."""
    experiments: tuple[str, ...] | dict[str, tuple[str, ...]] = PAPER_EXPERIMENTS
    """For all embeddings and trainers, or by name; one that is not listed gets the paper's."""
    seeds: tuple[NonNegativeInt, ...] = Field(default=(1, 2, 3, 4, 5), min_length=1)
    recipe: Preset = "fast"
    network: Network = Network()
    training: Training = Training()
    strategy_settings: StrategySettings = StrategySettings()
    backtest: BacktestSettings = BacktestSettings()
    tolerate: PositiveFloat = 2.0
    """The F1 that a model may lose to a fresh one before it is due for retraining."""
    ensemble: EnsembleSettings = EnsembleSettings()
    labelling: LabellingSettings = LabellingSettings()
    ship: ShipSettings = ShipSettings()
    baselines: dict[str, Baseline] = Field(default_factory=dict)
    """Other taggers, by name, that the exported model is compared with."""

    @field_validator("baselines", mode="before")
    @classmethod
    def _accept_a_list_of_taggers(cls, value: object) -> object:
        if not isinstance(value, list):
            return value
        names = [item.get("tagger") if isinstance(item, dict) else item for item in value]
        return dict(zip(map(str, names), value, strict=True))

    @field_validator("description", mode="before")
    @classmethod
    def _accept_no_description(cls, value: object) -> object:
        return "" if value is None else value

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_seeds(cls, value: object) -> object:
        if isinstance(value, str) and value.strip().isdecimal() and len(value) < 20:
            value = int(value)
        if type(value) is int:
            count, value = value, range(1, value + 1)
        elif isinstance(value, list):
            count = len(value)
        else:
            return value
        if count > MOST_SEEDS:
            raise ValueError(f"{count:,} seeds are above the limit of {MOST_SEEDS}")
        return value

    @model_validator(mode="after")
    def _check_periods(self) -> Self:
        if len(self.periods) > MOST_PERIODS:
            raise ValueError(f"{len(self.periods):,} periods are above the limit of {MOST_PERIODS}")
        dated = [period.dated for period in self.periods]
        if not all(dated):
            if any(dated) or len(dated) > 2:
                raise ValueError("train_periods and test_period must all have dates")
            return self
        for earlier, later in pairwise(self.periods):
            if earlier.last_day >= later.first_day:
                raise ValueError(
                    f"period {earlier.name!r} must end before {later.name!r} starts: "
                    "periods run from old to new and do not overlap"
                )
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if not self.embedding_names:
            raise ValueError("there is nothing to train: give `embeddings` or `trainers`")
        lists: dict[str, list[object]] = {
            "seeds": [*self.seeds],
            "embeddings and trainers" if self.trainers else "embeddings": [*self.embedding_names],
            "period names": [period.slug for period in self.periods],
        }
        for what, values in lists.items():
            if repeated := [value for value in values if values.count(value) > 1]:
                raise ValueError(f"{what} must differ, and {repeated[0]!r} stands twice")
        if self.ship.embedding not in (None, *self.embedding_names):
            raise ValueError(f"ship.embedding {self.ship.embedding!r} is none of the study's")
        if self.ship.recipe in (STUDENT, "self_labelling") and not self.corpus.unlabelled:
            raise ValueError(f"the recipe {self.ship.recipe} needs `corpus.unlabelled`")
        chosen = self.experiments
        for names in chosen.values() if isinstance(chosen, dict) else [chosen]:
            if not names:
                raise ValueError("a list of experiments is empty")
            for name in names:
                if name not in EXPERIMENTS:
                    remedy = did_you_mean(name, EXPERIMENTS)
                    raise ValueError(f"there is no experiment {name!r}. {remedy}")
        return self

    @property
    def embedding_names(self) -> list[str]:
        """Return the names of the embeddings and then of the trainers, in the study's order."""
        return [e if isinstance(e, str) else e.name for e in (*self.embeddings, *self.trainers)]

    def listed_trainers(self) -> list[Trainer]:
        """Return the trainer of each entry of `trainers`."""
        twitter, synthetic = self.corpus.twitter, self.synthetic
        return [entry.trainer(twitter=twitter, synthetic=synthetic) for entry in self.trainers]

    @property
    def synthetic(self) -> bool:
        """Return whether the corpus is generated."""
        return self.corpus.generate is not None

    @property
    def split_settings(self) -> SplitSettings:
        """Return the settings that decide how the corpus is split."""
        return SplitSettings(**{name: getattr(self, name) for name in SplitSettings.model_fields})

    def experiments_for(self, embedding: str) -> tuple[str, ...]:
        """Return the names of the experiments that run with an embedding."""
        if isinstance(self.experiments, dict):
            return self.experiments.get(embedding, PAPER_EXPERIMENTS)
        return self.experiments
