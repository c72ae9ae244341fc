"""Names and phrases that tables, figures, the report and the terminal share."""

from collections.abc import Sequence

from tempner.analysis.results import Results
from tempner.study.strategies.catalogue import STRATEGY_TEXTS

SYNTHETIC = "The data is synthetic: these numbers say nothing about real text."


def label_of(strategy: str) -> str:
    return STRATEGY_TEXTS[strategy][0] if strategy in STRATEGY_TEXTS else strategy


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def over_seeds(results: Results) -> str:
    seeds = len({run.seed for run in results.runs})
    return "from one seed" if seeds == 1 else f"as the mean of {seeds} seeds"


def test_set(results: Results) -> str:
    period = results.test_period
    return f"the {period.name} test set" if period.dated else "the test set"


def labels(results: Results) -> dict[str, str]:
    return {run.name: run.label for run in results.runs}
