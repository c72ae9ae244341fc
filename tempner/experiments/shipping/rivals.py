"""A recipe or one model against a study's baselines, on the test set and the types both have."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from tempner.core.files import read_json
from tempner.core.tags import Span
from tempner.experiments.results import Count, Results
from tempner.experiments.shipping.choosing import Choice, tested_runs
from tempner.predictions.alignment import Predictions, token_spans
from tempner.predictions.storage import read_predictions
from tempner.splits.splitter import TEST
from tempner.statistics.bootstrap import Ratio, f1_ratio, resample
from tempner.statistics.significance import Verdict, difference, holm, verdict_of
from tempner.study.runs import Run
from tempner.study.strategies.ensemble import ENSEMBLE, MEAN


@dataclass(frozen=True)
class AgainstBaseline:
    """A row of `baselines.csv`."""

    tagger: str
    verdict: Verdict
    delta: float
    ci_low: float
    ci_high: float
    model_f1: float
    tagger_f1: float
    p_holm: float
    types: str
    model_documents: int
    tagger_documents: int | None
    """The labelled documents that each learnt from. Only tempner's models say how many."""


def recipe_against_baselines(results: Results, choice: Choice) -> list[AgainstBaseline]:
    """Return the gain over each baseline of the choice, as trained without the test period."""
    runs = tested_runs(results, choice)
    if choice.measured_with != ENSEMBLE:
        return runs_against_baselines(results, runs)
    [ensemble] = runs
    # A shipped ensemble tags without a memory.
    return _compare(results, ensemble, partial(results.variant_counts, ensemble, MEAN))


def runs_against_baselines(results: Results, runs: Sequence[Run]) -> list[AgainstBaseline]:
    """Return the gain over each baseline of these seeds' mean."""
    seeds = results.predictions(runs, runs[0].test)
    return _compare(results, runs[0], lambda count: count(seeds))


def _compare(
    results: Results, run: Run, our_counts: Callable[[Count], Ratio]
) -> list[AgainstBaseline]:
    """`our_counts` applies a way of counting to the predictions of `run` and its other seeds."""
    test = results.splits.part(TEST)
    gains, scores, types, documents = {}, {}, {}, {}
    for name, path in results.baselines.items():
        about = read_json(path.with_suffix(".json"))
        types[name], documents[name] = about["types"], about.get("train_documents")
        predicted = list(map(token_spans, read_predictions(path, test), test))
        ours = our_counts(partial(_count_on_test_set, results, types[name], run.test))
        theirs = _count_on_test_set(results, types[name], TEST, [predicted])
        gains[name] = difference(*resample([ours, theirs]), paired_seeds=False)
        scores[name] = float(ours.per_seed.mean()), float(theirs.per_seed.mean())

    rows = []
    corrected = holm([gain.p for gain in gains.values()])
    for (name, gain), p in zip(gains.items(), corrected, strict=True):
        low, high = gain.interval
        our_f1, their_f1 = scores[name]
        rows.append(
            AgainstBaseline(
                tagger=name,
                verdict=verdict_of(gain.value, p),
                delta=gain.value,
                ci_low=low,
                ci_high=high,
                model_f1=our_f1,
                tagger_f1=their_f1,
                p_holm=p,
                types=", ".join(types[name]),
                model_documents=results.metrics(run)["train_documents"],
                tagger_documents=documents[name],
            )
        )
    return rows


def _count_on_test_set(
    results: Results, types: Collection[str], part: str, seeds: Sequence[Predictions]
) -> Ratio:
    """A backtest predicts the whole test period, so `part` may hold more than the test set."""

    def of_types(spans: Sequence[Span]) -> list[Span]:
        return [span for span in spans if span.type in types]

    test = results.splits.part(TEST)
    place_of = {document.id: place for place, document in enumerate(results.splits.part(part))}
    gold = [of_types(document.spans) for document in test]
    predicted = [[of_types(seed[place_of[document.id]]) for document in test] for seed in seeds]
    return f1_ratio(gold, predicted, results.units(TEST))
