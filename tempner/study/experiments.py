"""The experiments that a study can name. `tempner.plan.experiments` says what each trains."""

from tempner.study.strategies.catalogue import FURTHER_STRATEGIES

PAPER_EXPERIMENTS = ("strategies", "periods", "accumulation")
EXPERIMENTS = (
    *("base", *PAPER_EXPERIMENTS, "matrix", "controls", *FURTHER_STRATEGIES),
    *("backtest", "ensemble", "labelling"),
)
NEED_ONE_PERIOD = ("base", "periods")


def propose_experiments(training_periods: int) -> list[str]:
    """The matrix and the backtest too, where there are periods enough to measure a slope."""
    if training_periods == 1:
        return list(NEED_ONE_PERIOD)
    return [
        *PAPER_EXPERIMENTS,
        *(["matrix", "backtest", "ensemble"] if training_periods >= 3 else []),
    ]
