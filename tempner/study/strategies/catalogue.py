"""Every strategy by its name, in the families that are tested together."""

from tempner.study.phases import Strategy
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
    "ensemble": (
        "Ensemble",
        "takes the mean of the span probabilities of base's seeds, with a memory of earlier text",
    ),
    "student": ("Student", "also trains one model on newer text that the ensemble labelled"),
    "self_labelling": (
        "Self-labelling",
        "adds newer, model-labelled text; where a study has no unlabelled text, that is the "
        "latest training period with its labels withheld",
    ),
}
