"""The count of all that reading dropped, widened or repaired."""

from collections import Counter
from typing import Any

from tempner.core.errors import printable

EXAMPLES_KEPT = 3
_QUOTED_LENGTH = 60


def quoted(value: object) -> str:
    """A value as a message shows it: escaped, on one line, and short."""
    shown = repr(value)
    return shown if len(shown) <= _QUOTED_LENGTH else f"{shown[:_QUOTED_LENGTH]}…"


class Notes:
    """Messages read after a count, as in `3 × span widened to whole tokens`."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = {}

    def add(self, message: str, origin: str, value: object = None, *, count: int = 1) -> None:
        self.counts[message] += count
        examples = self._examples.setdefault(message, [])
        if len(examples) < EXAMPLES_KEPT:
            examples.append(origin if value is None else f"{origin} {quoted(value)}")

    def extend(self, other: "Notes") -> None:
        self.counts += other.counts
        self._examples = other._examples | self._examples

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"message": message, "count": count, "examples": list(self._examples[message])}
            for message, count in self.counts.most_common()
        ]

    def lines(self) -> list[str]:
        return [
            printable(f"{count:,} × {message} ({'; '.join(self._examples[message])})")
            for message, count in self.counts.most_common()
        ]
