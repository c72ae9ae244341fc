"""The periods that follow a study's last one, once its corpus has grown past it."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import count

from dateutil.relativedelta import relativedelta

from tempner.core.document import Document
from tempner.core.periods import Period, days_of
from tempner.corpus.checks import THIN_DOCUMENTS, THIN_ENTITIES
from tempner.study.schema import Study

_DAY = timedelta(days=1)


def later_periods(study: Study, documents: Sequence[Document]) -> list[Period]:
    """Those that hold documents, old to new, each as long as the test period and named like it."""
    last = study.test_period
    if last.start is None or last.end is None:
        return []
    days = sorted({days_of(d.date) for d in documents if d.date}, reverse=True)
    waiting = [(first, final) for first, final in days if first > last.end]
    found = []
    following = _following(study)
    while waiting and (period := next(following, None)):
        held = False
        while waiting and waiting[-1][0] <= period.last_day:
            held |= waiting.pop()[1] <= period.last_day
        if held:
            found.append(period)
    return found


def too_thin_to_test(period: Period, study: Study, documents: Sequence[Document]) -> bool:
    """By `tempner check`'s measure, unless the study makes do with about as little already."""
    new, present = size_of(period, documents), size_of(study.test_period, documents)
    enough = (THIN_DOCUMENTS, THIN_ENTITIES)
    return any(has < min(e, had / 2) for has, had, e in zip(new, present, enough, strict=True))


def size_of(period: Period, documents: Sequence[Document]) -> tuple[int, int]:
    """Its documents and its entities."""
    held = [d for d in documents if d.date and period.holds(d.date)]
    return len(held), sum(len(d.spans) for d in held)


def as_setting(period: Period) -> int | str | dict[str, int | str]:
    """A period as a study file writes it, as briefly as it can."""
    start, end = _bounds(period.first_day, period.last_day, quarters="Q" in period.name)
    if period.name == start == end:
        return _plain(start)
    return {"name": _plain(period.name), "start": _plain(start), "end": _plain(end)}


def _plain(word: str) -> int | str:
    return int(word) if re.fullmatch(r"[1-9]\d{3}", word) else word


def _following(study: Study) -> Iterator[Period]:
    last = study.test_period
    for number in count(1):
        try:
            step = _length(study.train_periods[-1], last)
            start = last.first_day + number * step
            end = last.first_day + (number + 1) * step - _DAY
        except (OverflowError, ValueError):  # The calendar ends.
            return
        years = 0 if step.months or step.days else number * step.years
        yield Period(name=_name(last.name, start, end, years), start=start, end=end)


def _length(before: Period, last: Period) -> relativedelta:
    """In whole months if it can be. Four weeks that happen to be a February stay four weeks."""

    def months(period: Period) -> relativedelta | None:
        length = relativedelta(period.last_day + _DAY, period.first_day)
        return None if length.days else length

    days = last.last_day - last.first_day
    by_days = before.last_day - before.first_day == days and not months(before)
    return (not by_days and months(last)) or relativedelta(days=days.days + 1)


def _name(model: str, start: date, end: date, years_later: int) -> str:
    numbers = re.findall(r"\d+", model)
    if years_later and numbers and all(len(number) == 4 for number in numbers):
        return re.sub(r"\d+", lambda year: f"{int(year[0]) + years_later:04}", model)
    first, last = _bounds(start, end, quarters=bool(re.search(r"Q[1-4]", model)))
    return first if first == last else f"{first} to {last}"


def _bounds(start: date, end: date, *, quarters: bool) -> tuple[str, str]:
    """In the coarsest unit that says both exactly."""

    def units(day: date) -> list[str]:
        quarter = [f"{day.year:04}-Q{(day.month + 2) // 3}"] if quarters else []
        return [f"{day.year:04}", *quarter, day.isoformat()[:7], day.isoformat()]

    pairs = zip(units(start), units(end), strict=True)
    return next(p for p in pairs if (days_of(p[0])[0], days_of(p[1])[1]) == (start, end))
