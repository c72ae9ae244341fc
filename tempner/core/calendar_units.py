"""Years, quarters and months, by which commands without a study group their documents."""

from collections.abc import Collection
from typing import Literal

from tempner.core.errors import TempnerError

By = Literal["year", "quarter", "month"]
UNITS: tuple[By, ...] = ("year", "quarter", "month")
_ENOUGH_PERIODS = 5


def period_name(date: str, by: By) -> str:
    if by == "year":
        return date[:4]
    if len(date) < len("2019-03"):
        cause = f"the date {date} does not show its {by}"
        raise TempnerError(cause, remedy="Pass --by year, or name other dates with --date-field.")
    return date[:7] if by == "month" else f"{date[:4]}-Q{(int(date[5:7]) + 2) // 3}"


def fitting_unit(dates: Collection[str]) -> By:
    """The coarsest that gives enough periods for a trend, or else the finest that helps."""
    usable = UNITS if all(len(date) > len("2019") for date in dates) else UNITS[:1]
    counts = {by: len({period_name(date, by) for date in dates}) for by in usable}
    return max(usable, key=lambda by: min(counts[by], _ENOUGH_PERIODS))
