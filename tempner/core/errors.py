"""Errors that users can act on. They are shown as one message, without a traceback."""

import difflib
import errno
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class TempnerError(Exception):
    """A fault in the user's files, settings or machine: place, cause and remedy."""

    def __init__(self, cause: str, *, where: object = None, remedy: str | None = None) -> None:
        self.cause, self.where, self.remedy = cause, where, remedy
        message = cause if where is None else f"{where}: {cause}"
        super().__init__(f"{message.rstrip('.')}. {remedy}" if remedy else message)


def did_you_mean(wrong: str, known: Iterable[str]) -> str:
    """A remedy that names the closest known word, or all of them."""
    choices = sorted(known)
    if close := difflib.get_close_matches(wrong, choices, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(choices)}."


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the process with one line on stderr for any fault that is not a bug of ours."""
    try:
        yield
    except TempnerError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        if error.errno == errno.EPIPE:
            raise
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}")
