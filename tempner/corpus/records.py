"""What a format's reader hands on: documents as the file has them, not yet interpreted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from tempner.core.document import Split
from tempner.core.errors import TempnerError
from tempner.corpus.notes import Notes
from tempner.corpus.options import ReadOptions

Table = list[dict[str, str | int | float]]


class TextSpan(NamedTuple):
    """An entity by its offsets in raw text."""

    start: int
    end: int
    type: str
    surface: str | None = None
    """The covered text, where the file repeats it."""


@dataclass(slots=True)
class Record:
    """One annotation of one document: `text` with `spans`, or else `tokens` with `tags`."""

    origin: str
    id: str | None = None
    date: object = None
    text: str | None = None
    spans: Sequence[TextSpan] = ()
    tokens: Sequence[str] = ()
    tags: Sequence[str] = ()
    sentence_ends: Sequence[int] | None = None
    parent: str | None = None
    source: str | None = None
    split: Split | None = None
    annotator: str | None = None


@dataclass
class Reading:
    """The options of one read, and what it has found so far."""

    options: ReadOptions
    notes: Notes = field(default_factory=Notes)
    details: dict[str, Table] = field(default_factory=dict)

    def invalid(self, cause: str, origin: str, remedy: str = "Correct it") -> None:
        """Refuse a faulty document. This returns only when the caller is to skip it."""
        if not self.options.skip_invalid:
            raise TempnerError(
                cause, where=origin, remedy=f"{remedy}, or leave it out with --skip-invalid."
            )
        self.notes.add("invalid document left out", f"{origin}: {cause}")

    @contextmanager
    def document_at(self, origin: str) -> Iterator[None]:
        """Give `InvalidDocument` its place, and refuse or skip the document."""
        try:
            yield
        except InvalidDocument as fault:
            self.invalid(fault.cause, fault.origin or origin, fault.remedy)


class InvalidDocument(Exception):
    """A fault in one document, which leaves the rest of its file readable."""

    def __init__(self, cause: str, remedy: str = "Correct it", origin: str | None = None) -> None:
        super().__init__(cause)
        self.cause, self.remedy, self.origin = cause, remedy, origin
