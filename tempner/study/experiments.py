"""The experiments that a study can choose, as named schedules of phases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tempner.core.periods import Period
from tempner.splits.splitter import TEST, matrix_part, whole_part
from tempner.study.phases import Phases, Pool, RandomSample, Strategy, Timeline, Train
from tempner.study.strategies.base import base
from tempner.study.strategies.controls import finetune_random, weighting_random
from tempner.study.strategies.finetune import finetune
from tempner.study.strategies.half_life import half_life
from tempner.study.strategies.name_swap import name_swap
from tempner.study.strategies.self_labelling import self_labelling
from tempner.study.strategies.sequential import sequential
from tempner.study.strategies.weight_averaging import weight_averaging
from tempner.study.strategies.weighting import weighting
from tempner.study.strategies.year_prediction import year_prediction

PAPER_STRATEGIES: dict[str, Strategy] = {
    "base": base,
    "sequential": sequential,
    "finetune": finetune,
    "weighting": weighting,
    "year_prediction": year_prediction,
}
CONTROLS: dict[str, Strategy] = {
    "finetune_random": finetune_random,
    "weighting_random": weighting_random,
}
CONTROL_OF = {"finetune": "finetune_random", "weighting": "weighting_random"}
FURTHER_STRATEGIES: dict[str, Strategy] = {
    "half_life": half_life,
    "weight_averaging": weight_averaging,
    "name_swap": name_swap,
    "self_labelling": self_labelling,
}
STRATEGIES = PAPER_STRATEGIES | CONTROLS | FURTHER_STRATEGIES


@dataclass(frozen=True)
class Schedule:
    phases: Phases
    test: str = TEST
    also_scored_on: tuple[str, ...] = ()


Experiment = Callable[[Timeline, Sequence[Period]], dict[str, Schedule]]


def period_run(period: Period) -> str:
    return f"period_{period.slug}"


def temporal_run(periods: int) -> str:
    return f"temporal_{periods}"


def random_run(periods: int) -> str:
    return f"random_{periods}"


def matrix_run(period: Period) -> str:
    return f"matrix_{period.slug}"


def matrix_cell(trained_on: Period, scored_on: Period) -> str:
    """The part that fills a cell of the matrix."""
    return matrix_part(scored_on, "held-out") if trained_on == scored_on else whole_part(scored_on)


def _strategies(*names: str) -> Experiment:
    return lambda timeline, _: {name: Schedule(STRATEGIES[name](timeline)) for name in names}


def _periods(timeline: Timeline, periods: Sequence[Period]) -> dict[str, Schedule]:
    """Figure 1, Tables 3 and 4: one model per training period."""
    return {
        period_run(period): Schedule((Train(Pool((part,))),))
        for period, part in zip(periods[:-1], timeline.periods, strict=True)
    }


def _accumulation(timeline: Timeline, _: Sequence[Period]) -> dict[str, Schedule]:
    """Figure 2: the first k periods, against as much drawn from all of them."""
    schedules = {}
    for k in range(1, len(timeline.periods) + 1):
        first = timeline.periods[:k]
        drawn = Pool(first) if first == timeline.periods else RandomSample(timeline.periods, first)
        schedules[temporal_run(k)] = Schedule((Train(Pool(first)),))
        schedules[random_run(k)] = Schedule((Train(drawn),))
    return schedules


def _matrix(_: Timeline, periods: Sequence[Period]) -> dict[str, Schedule]:
    schedules = {}
    for period in periods:
        data, validation = Pool((matrix_part(period, "train"),)), matrix_part(period, "validation")
        # The test period's own model has trained on part of the test set.
        test = matrix_cell(period, period) if period == periods[-1] else TEST
        cells = tuple(matrix_cell(period, other) for other in periods)
        schedules[matrix_run(period)] = Schedule((Train(data, validation=validation),), test, cells)
    return schedules


def _self_labelling(timeline: Timeline, periods: Sequence[Period]) -> dict[str, Schedule]:
    schedules = _strategies("base", "self_labelling")(timeline, periods)
    if not timeline.unlabelled:
        teacher = Schedule(schedules["self_labelling"].phases[:1])
        schedules[temporal_run(len(timeline.older))] = teacher
    return schedules


# Equal schedules are trained once, in the folder of the name that comes first here.
EXPERIMENTS: dict[str, Experiment] = {
    "base": _strategies("base"),
    "strategies": _strategies(*PAPER_STRATEGIES),
    "periods": _periods,
    "accumulation": _accumulation,
    "matrix": _matrix,
    "controls": _strategies("base", *CONTROL_OF, *CONTROLS),
    **{name: _strategies("base", name) for name in FURTHER_STRATEGIES},
    "self_labelling": _self_labelling,
}
PAPER_EXPERIMENTS = ("strategies", "periods", "accumulation")
NEED_ONE_PERIOD = ("base", "periods")


def propose_experiments(training_periods: int) -> list[str]:
    """The matrix too, where there are periods enough to measure a slope."""
    if training_periods == 1:
        return list(NEED_ONE_PERIOD)
    return [*PAPER_EXPERIMENTS, *(["matrix"] if training_periods >= 3 else [])]
