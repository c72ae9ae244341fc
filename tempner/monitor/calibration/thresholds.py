"""How good the probabilities are, and the thresholds on them that reach a precision."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tempner.monitor.calibration.fitting import Fit, HeldOutEntity
from tempner.predictions.counts import percent
from tempner.report.table import Table
from tempner.statistics.bootstrap import Floats
from tempner.statistics.significance import exact_share

THRESHOLDS = "thresholds"
ALL_TYPES = "(all)"
_PRECISIONS = (80, 90, 95)
_FEWEST_ENTITIES = 10
_BINS = 10
_COLUMNS = ["threshold", "precision", "ci_low", "ci_high", "recall", "entities"]


def thresholds_table(fit: Fit) -> Table:
    """Return, in all and for each type, the threshold for each precision and the recall left."""
    groups = [(ALL_TYPES, fit.entities, fit.gold.total())]
    for name, gold in sorted(fit.gold.items()):
        groups.append((name, [entity for entity in fit.entities if entity.type == name], gold))
    rows = [
        {"type": name, "target_precision": target, **_threshold(entities, gold, target)}
        for name, entities, gold in groups
        for target in _PRECISIONS
    ]
    return Table(
        "Thresholds",
        "The lowest probability at which the entities that are kept reach a precision, by their "
        "labels and by their probabilities. Each probability was fitted without its document. "
        f"It is blank where no {_FEWEST_ENTITIES} entities reach it.",
        pd.DataFrame(rows, columns=["type", "target_precision", *_COLUMNS]),
        formats={"entities": ".0f"},
    )


def reached(thresholds: Table) -> Table:
    """Return the table without the precisions that no threshold reaches."""
    return replace(thresholds, frame=thresholds.frame.dropna(subset="threshold"))


def _threshold(entities: Sequence[HeldOutEntity], gold: int, target: int) -> dict[str, float]:
    probabilities = np.array([entity.probability for entity in entities])
    right = np.array([entity.right for entity in entities])
    for threshold in np.arange(100) / 100:
        kept = probabilities >= threshold
        count = int(kept.sum())
        if count < _FEWEST_ENTITIES:
            break
        hits = int(right[kept].sum())
        # The labels alone would stop at the first threshold that is lucky.
        if percent(min(hits, probabilities[kept].sum()), count) >= target:
            low, high = exact_share(hits, count)
            found = (threshold, percent(hits, count), low, high, percent(hits, gold), count)
            return dict(zip(_COLUMNS, found, strict=True))
    return {}


def reliability(probabilities: Floats, right: Floats) -> pd.DataFrame:
    """Return, for ten bins of probability, the mean probability and the share that is right."""
    frame = pd.DataFrame({"probability": probabilities, "right": right})
    bins = frame.groupby(np.minimum(probabilities * _BINS, _BINS - 1).astype(int))
    return bins.mean().assign(entities=bins.size()).reset_index(drop=True)


def calibration_error(probabilities: Floats, right: Floats) -> float:
    """Return the mean gap between probability and share right, over ten bins."""
    bins = reliability(probabilities, right)
    return float(np.average((bins["probability"] - bins["right"]).abs(), weights=bins["entities"]))
