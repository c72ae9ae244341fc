"""An audit's tables, from its examples."""

import math
from collections.abc import Sequence, Set

import pandas as pd

from tempner.audit.comparing import paired_counts
from tempner.audit.sample import ALL, Sample
from tempner.audit.trends import ByPeriod
from tempner.predictions.example import Example
from tempner.predictions.mistakes import MissedName, mean_outcomes, missed_names
from tempner.predictions.names import names_in
from tempner.statistics.curves import scores_by_type, scores_with_intervals
from tempner.statistics.novelty import recall_by_novelty

_MOST_MISSED = 25


def period_table(periods: ByPeriod) -> pd.DataFrame:
    """Return each period's scores."""
    return pd.DataFrame(
        {"period": name, **scores_with_intervals(examples)} for name, examples in periods.items()
    )


def type_table(periods: ByPeriod, types: Sequence[str]) -> pd.DataFrame:
    """Return each type's scores in each period."""
    scores = {name: scores_by_type(examples, types) for name, examples in periods.items()}
    return pd.DataFrame(
        {"type": kind, "period": name, **scores[name][kind]} for kind in types for name in periods
    )


def gap_table(sample: Sample) -> pd.DataFrame:
    """Return the first tagger's F1 minus the second's, in each period and then in all."""
    parts = sample.periods | {ALL: list(range(len(sample.documents)))}
    rows = []
    for name, counts in paired_counts(sample, parts).items():
        gain = counts.gain()
        rows.append(
            {
                "period": name,
                "f1": gain["new_f1"],
                "other_f1": gain["old_f1"],
                "delta": gain["delta"],
                "ci_low": gain["ci_low"],
                "ci_high": gain["ci_high"],
                # One verdict, since among many periods some would differ by chance.
                "verdict": gain["verdict"] if name == ALL else "",
            }
        )
    return pd.DataFrame(rows)


def novelty_table(periods: ByPeriod, known_names: Set[str]) -> pd.DataFrame:
    """Return the mentions and recall of names that are known or in an earlier period, and new."""
    earlier = set(known_names)
    rows = []
    for name, examples in periods.items():
        documents, predicted = [e.document for e in examples], [e.predicted for e in examples]
        units = [example.unit for example in examples]
        row: dict[str, object] = {"period": name}
        for kind in ("seen", "new"):
            recall = recall_by_novelty(documents, units, [predicted], earlier, seen=kind == "seen")
            mentions = int(recall.denominator.sum())
            row[kind] = mentions
            row[f"{kind}_recall"] = recall.per_seed.item() if mentions else math.nan
        rows.append(row)
        earlier |= names_in(documents)
    return pd.DataFrame(rows)


def error_table(periods: ByPeriod) -> pd.DataFrame:
    """Return how often each kind of error occurs in each period."""
    rows = []
    for name, examples in periods.items():
        outcomes = mean_outcomes([e.document for e in examples], [[e.predicted for e in examples]])
        rows.append({"period": name} | {kind: int(count) for kind, count in outcomes.items()})
    return pd.DataFrame(rows)


def missed_table(examples: Sequence[Example]) -> pd.DataFrame:
    """Return the names that are missed most in these examples."""
    names = missed_names([e.document for e in examples], [[e.predicted for e in examples]], set())
    return pd.DataFrame(names[:_MOST_MISSED], columns=MissedName._fields).astype({"missed": int})
