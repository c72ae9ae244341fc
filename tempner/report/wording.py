"""Names and phrases that tables, figures, the report and the terminal share."""

from collections.abc import Sequence

from tempner.study.schema import Study

SYNTHETIC = "The data is synthetic: these numbers say nothing about real text."

# Each strategy's name in print, and what it does.
STRATEGY_TEXTS = {
    "base": ("Base", "pools all training periods and ignores dates"),
    "sequential": ("Sequential", "trains on one period after another, from old to new"),
    "finetune": ("Fine-tuning", "trains the base model further on the latest period alone"),
    "weighting": ("Weighting", "pools all periods and doubles the loss of the latest"),
    "year_prediction": ("Year prediction", "also learns to tell each document's period"),
    "finetune_random": (
        "Fine-tuning, random sample",
        "fine-tunes on as much data as the latest period holds, drawn from all periods",
    ),
    "weighting_random": (
        "Weighting, random sample",
        "doubles the loss of as much data as the latest period holds, drawn from all periods",
    ),
    "half_life": ("Half-life weights", "pools all periods, with weights that halve with age"),
    "weight_averaging": ("Weight averaging", "averages the base and the fine-tuned model"),
    "name_swap": ("Name swapping", "swaps recent names into older sentences"),
    "self_labelling": (
        "Self-labelling",
        "adds newer, model-labelled text; where a study has no unlabelled text, that is the "
        "latest training period with its labels withheld",
    ),
}
_RUN_LABELS = {
    "period": "Period {} alone",
    "temporal": "Periods 1 to {}",
    "random": "Random sample as large as periods 1 to {}",
    "matrix": "Matrix, {}",
}


def label_of(strategy: str) -> str:
    if strategy in STRATEGY_TEXTS:
        return STRATEGY_TEXTS[strategy][0]
    kind, _, detail = strategy.partition("_")
    return _RUN_LABELS[kind].format(detail) if kind in _RUN_LABELS else strategy


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def over_seeds(study: Study) -> str:
    seeds = len(study.seeds)
    return "from one seed" if seeds == 1 else f"as the mean of {seeds} seeds"


def test_set(study: Study) -> str:
    period = study.test_period
    return f"the {period.name} test set" if period.dated else "the test set"
