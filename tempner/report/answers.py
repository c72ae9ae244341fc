"""The three answers that a report opens with: decay, retraining, and what to deploy."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from tempner.analysis.backtest import retraining_schedules
from tempner.analysis.bootstrap import resample
from tempner.analysis.decay import Decay, decay_by_embedding
from tempner.analysis.results import Results
from tempner.analysis.selection import choose_model
from tempner.analysis.shelf_life import shelf_life, what_would_settle
from tempner.analysis.significance import contrast
from tempner.report import wording
from tempner.report.wording import duration, rate


class Answer(NamedTuple):
    question: str
    sentence: str
    remark: str = ""


def answers(outputs: Mapping[str, Results]) -> list[Answer]:
    """For the embedding of the model to deploy, if its decay was measured."""
    decays = decay_by_embedding(outputs["decay"]) if "decay" in outputs else {}
    chosen = choose_model(outputs["model"]).embedding if "model" in outputs else None
    embedding = chosen if chosen in decays else next(iter(decays), None)
    if embedding is None:
        missing = "This study cannot tell: that takes four periods and the experiment “backtest”."
        how_fast, when, remark = missing, missing, ""
    else:
        how_fast = _how_fast(decays[embedding], embedding)
        when = _when(decays[embedding], outputs["decay"].tolerate)
        remark = _cost_of_never(outputs.get("retraining"), embedding)
    return [
        Answer("How fast does it decay?", how_fast),
        Answer("When must it be retrained?", when, remark),
        _what_to_deploy(outputs),
    ]


def _how_fast(decay: Decay, embedding: str) -> str:
    if math.isinf(decay.loss.margin()):
        return "Three periods are too few to tell decay from the luck of a training sample."
    value, (low, high) = decay.loss.value, decay.loss.interval
    if decay.verdict == "improves":
        return (
            f"With {embedding}, older models do better: they gain {rate(-value)} F1 for each year "
            f"of age (95% interval {rate(-high)} to {rate(-low)})."
        )
    loss = f"{rate(value)} F1 for each year of its age (95% interval {rate(low)} to {rate(high)})"
    if decay.verdict == "decays":
        return f"With {embedding}, a model loses {loss}."
    return f"With {embedding}, no decay is shown: the estimate is that a model loses {loss}."


def _when(decay: Decay, tolerate: float) -> str:
    if math.isinf(decay.loss.margin()):
        return "That cannot be told yet: a fourth period would give a first interval."
    worst, best = shelf_life(decay, tolerate)
    stays = f"stays within {tolerate:g} F1 of an equally large fresh one for"
    covered = f"all the {duration(decay.span)} that this study covers"
    if math.isinf(worst):
        return f"Even at worst, a model {stays} {covered}."
    at_best = covered if math.isinf(best) else duration(best)
    bounds = f"model {stays} {duration(worst)} at worst, and for {at_best} at best"
    if decay.verdict == "decays":
        return f"A {bounds}."
    return f"That cannot be told yet: a {bounds}; {_remedies(decay, tolerate)}."


def _remedies(decay: Decay, tolerate: float) -> str:
    found = what_would_settle(decay, tolerate)
    amounts = {
        "seeds": found.seeds and f"{found.seeds} seeds",
        "labels": found.times_the_labels and f"{found.times_the_labels} times the labels",
        "periods": found.periods and f"{found.periods} periods",
    }
    enough = " or ".join(amount for amount in amounts.values() if amount)
    useless = " or ".join(name for name, amount in amounts.items() if not amount)
    if not enough:
        return f"more {useless} alone would not settle it"
    return f"about {enough} would settle it" + (f", but not more {useless}" if useless else "")


def _cost_of_never(results: Results | None, embedding: str) -> str:
    if results is None or embedding not in results.embeddings():
        return ""
    loss = retraining_schedules(results, embedding)[-1].loss
    low, high = loss.interval
    return (
        "Retraining also adds labels, which that figure leaves out. With them, retraining every "
        f"period against never gave {wording.gain(loss.value, low, high)}."
    )


def _what_to_deploy(outputs: Mapping[str, Results]) -> Answer:
    question = "What should be deployed?"
    if "model" not in outputs:
        return Answer(question, "This study trains no model on all of its training periods.")
    results = outputs["model"]
    chosen = choose_model(results)
    f1 = contrast([1], resample([results.f1_counts([chosen])]))
    low, high = f1.interval
    return Answer(
        question,
        f"{chosen.label} with {chosen.embedding} did best on validation, and scores "
        f"{f1.value:.2f} F1 on {wording.test_set(results)} (95% interval {low:.2f} to {high:.2f}).",
    )
