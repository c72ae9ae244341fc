"""Periods and an embedding that suit a corpus, for someone who has chosen none."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from tempner.core.calendar_units import period_name
from tempner.core.document import Document
from tempner.core.errors import TempnerError
from tempner.core.placeholders import PLAIN_TEXT
from tempner.corpus.checks import THIN_DOCUMENTS

PeriodSetting = str | dict[str, str]
"""A period as a study file writes it."""

_WANTED_PERIODS = 6
_MOST_PERIODS = 8
_PERIODS_FOR_DECAY = 6
_ENGLISH = frozenset({"the", "of", "and", "to", "is", "for", "with", "at", "on", "that"})
_ENGLISH_SHARE = 0.04
_TWEET_SHARE = 0.1
_TWEET_MARK = re.compile(
    "|".join([r"(?<!\w)[#@] ?[^\W\d]|\bRT @|//t\.co/", *map(re.escape, PLAIN_TEXT)])
)

# The length of a date that is precise enough, and the name of its year, quarter, month or day.
_UNITS: list[tuple[int, Callable[[str], str]]] = [
    (4, lambda date: date[:4]),
    (7, lambda date: period_name(date, "quarter")),
    (7, lambda date: date[:7]),
    (10, lambda date: date),
]


def propose_periods(documents: Sequence[Document]) -> list[PeriodSetting]:
    """Old to new, with the test period last.

    Enough for a verdict on decay if none of them is then thin, and else in the coarsest unit that
    gives three or more.
    """
    dates = Counter(document.date for document in documents if document.date)
    if not dates:
        raise TempnerError(
            "the corpus has no dates",
            remedy="Name their field with --date-field, or put the year into each file's name.",
        )
    by_unit: list[Counter[str]] = []
    for length, name_of in _UNITS:
        if all(len(date) >= length for date in dates):
            by_unit.append(Counter())
            for date, count in dates.items():
                by_unit[-1][name_of(date)] += count
    best: list[list[str]] = []
    for sizes in by_unit:
        best = max(best, _merged(sizes), key=len)
        # Many units that join into few runs are lopsided, and finer ones can even them out.
        if len(best) >= (3 if len(sizes) <= _MOST_PERIODS else _WANTED_PERIODS - 1):
            break
    if len(best) < _PERIODS_FOR_DECAY:
        best = next(filter(None, map(_fine_enough, by_unit)), best)
    if len(best) < 2:
        raise TempnerError(
            f"the corpus's dates, {min(dates)} to {max(dates)}, do not give two periods",
            remedy="Add documents from another time, or name more precise dates with --date-field.",
        )
    return [
        units[0]
        if len(units) == 1
        else {"name": f"{units[0]} to {units[-1]}", "start": units[0], "end": units[-1]}
        for units in best
    ]


def _fine_enough(sizes: Counter[str]) -> list[list[str]] | None:
    """Equally long runs of units if those will do, else equally large ones."""
    units = sorted(sizes)
    step = -(-len(units) // _MOST_PERIODS)
    even = [units[max(end - step, 0) : end] for end in range(len(units), 0, -step)][::-1]
    for runs in (even, _merged(sizes)):
        smallest = min(sum(sizes[unit] for unit in run) for run in runs)
        enough = max(THIN_DOCUMENTS, sizes.total() / (3 * len(runs)))
        if len(runs) >= _PERIODS_FOR_DECAY and smallest >= enough:
            return runs
    return None


def _merged(sizes: Counter[str]) -> list[list[str]]:
    """Few units stay apart unless one is thin. Many are joined into runs of about equal size."""
    few = len(sizes) <= _MOST_PERIODS
    enough = sizes.total() / (3 * len(sizes) if few else _WANTED_PERIODS + 1)
    runs: list[list[str]] = []
    size = enough
    for unit in sorted(sizes, reverse=True):
        if size >= enough:
            runs.insert(0, [])
            size = 0
        runs[0].insert(0, unit)
        size += sizes[unit]
    if len(runs) > 1 and size < (enough if few else enough * 2 / 3):
        runs[:2] = [runs[0] + runs[1]]
    return runs


def propose_embedding(documents: Sequence[Document]) -> str:
    """A name from `config/embeddings.yaml`: for English tweets, other English, or the rest."""
    words = [token.lower() for document in documents for token in document.tokens]
    if sum(word in _ENGLISH for word in words) < _ENGLISH_SHARE * len(words):
        return "mbert"
    return "glove-twitter" if are_tweets(documents) else "glove-6b-100d"


def are_tweets(documents: Sequence[Document]) -> bool:
    """By their marks, in the raw text or in tokens that may have cut a `#` off its word."""
    marked = sum(bool(_TWEET_MARK.search(document.whole_text)) for document in documents)
    return marked > _TWEET_SHARE * len(documents)
