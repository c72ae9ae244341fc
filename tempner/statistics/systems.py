"""The pipeline's paired test, for any two systems' prediction files."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.corpus.notes import quoted
from tempner.predictions.conll import TaggedSentence, read_conll
from tempner.predictions.conll_copies import units_of
from tempner.predictions.scoring import entities_of
from tempner.predictions.views import groups_of_view
from tempner.statistics.bootstrap import Ratio, f1_ratio, resample
from tempner.statistics.significance import Verdict, difference, verdict_of

GroupsOf = Callable[[Path], Sequence[str] | None]
"""Gives the source document of each sentence of a file, if it knows them."""


@dataclass(frozen=True)
class SystemComparison:
    """The first system minus the second."""

    f1_a: float
    f1_b: float
    delta: float
    ci_low: float
    ci_high: float
    p: float
    verdict: Verdict
    detectable: float
    seeds_a: int
    seeds_b: int
    documents: int


def compare_systems(
    first: Sequence[Path],
    second: Sequence[Path],
    *,
    paired_seeds: bool = False,
    encoding: str | None = None,
    groups_of: GroupsOf = groups_of_view,
) -> SystemComparison:
    """Return the paired test. A side has a file per seed, and one file is a fixed system."""
    if paired_seeds and len(first) != len(second):
        raise TempnerError(
            f"seeds cannot be paired: one side has {len(first)} files and the other {len(second)}"
        )
    files = {path: read_conll(path, encoding=encoding) for path in (*first, *second)}
    # One with tokens, if any has them, so that every other such file is checked against its text.
    reference_path = max(files, key=lambda path: bool(files[path][0].tokens))
    reference = files[reference_path]
    for path, sentences in files.items():
        _check_same_test_set(sentences, path, reference, reference_path)
    groups = _groups(files, groups_of)
    if len(set(groups)) < 2:
        raise TempnerError(
            "holds one document, which cannot be resampled",
            where=first[0],
            remedy="Put a blank line after each sentence, and use -DOCSTART- for all or none.",
        )
    gold = [entities_of(sentence.gold) for sentence in reference]
    units = units_of(groups, reference, files.values())

    def counts(paths: Sequence[Path]) -> Ratio:
        return f1_ratio(gold, [[entities_of(s.predicted) for s in files[p]] for p in paths], units)

    a, b = resample([counts(first), counts(second)])
    estimate = difference(a, b, paired_seeds=paired_seeds)
    low, high = estimate.interval
    return SystemComparison(
        f1_a=float(a.per_seed.mean()),
        f1_b=float(b.per_seed.mean()),
        delta=estimate.value,
        ci_low=low,
        ci_high=high,
        p=estimate.p,
        verdict=verdict_of(estimate.value, estimate.p),
        detectable=estimate.detectable(),
        seeds_a=len(first),
        seeds_b=len(second),
        documents=len(set(groups)),
    )


def _groups(
    files: Mapping[Path, Sequence[TaggedSentence]], groups_of: GroupsOf
) -> Sequence[Hashable]:
    """Return each sentence's source document, from whichever file knows the fewest of them."""
    known: list[Sequence[Hashable]] = [
        [sentence.document for sentence in sentences] for sentences in files.values()
    ]
    for path, sentences in files.items():
        stored = groups_of(path)
        if stored and len(stored) == len(sentences):
            return stored
    return min(known, key=lambda groups: len(set(groups)))


def _check_same_test_set(
    sentences: Sequence[TaggedSentence],
    path: Path,
    reference: Sequence[TaggedSentence],
    reference_path: Path,
) -> None:
    remedy = "All files must hold the same test set in the same order."
    for sentence, other in zip_longest(sentences, reference):
        if sentence is None or other is None:
            cause = f"has {len(sentences)} sentences, but {reference_path} has {len(reference)}"
            raise TempnerError(cause, where=path, remedy=remedy)
        if len(sentence.gold) != len(other.gold) or entities_of(sentence.gold) != entities_of(
            other.gold
        ):
            cause = f"this sentence's length or gold tags differ from {reference_path}:{other.line}"
            raise TempnerError(cause, where=f"{path}:{sentence.line}", remedy=remedy)
        if sentence.tokens and other.tokens and sentence.tokens != other.tokens:
            pairs = zip_longest(sentence.tokens, other.tokens)
            token, expected = next(pair for pair in pairs if pair[0] != pair[1])
            cause = (
                f"this sentence has the token {quoted(token)} where "
                f"{reference_path}:{other.line} has {quoted(expected)}"
            )
            raise TempnerError(cause, where=f"{path}:{sentence.line}", remedy=remedy)
