"""Where ready tokens lie in the raw text that came with them."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from tempner.core.placeholders import PLAIN_TEXT

_SPACE = re.compile(r"\s*")
_ESCAPED = re.compile(r"&(?:amp;)*(#?\w{1,30};)")


class Placed(NamedTuple):
    """A raw text, and its tokens' offsets in code points."""

    text: str
    starts: tuple[int, ...]
    ends: tuple[int, ...]

    def sentence(self, first: int, last: int) -> "Placed":
        """The slice for a range of tokens. It keeps the space after them, so slices add up."""
        if first == 0 and last == len(self.starts):
            return self
        start = self.starts[first] if first else 0
        end = self.starts[last] if last < len(self.starts) else len(self.text)
        return Placed(
            self.text[start:end],
            tuple(offset - start for offset in self.starts[first:last]),
            tuple(offset - start for offset in self.ends[first:last]),
        )


def place(text: str, tokens: Sequence[str], offsets: object = None) -> Placed | None:
    """By the file's own offsets if they fit, else by reading along. None if the texts differ."""
    if isinstance(offsets, list) and _fit(text, tokens, offsets):
        return Placed(text, tuple(pair[0] for pair in offsets), tuple(pair[1] for pair in offsets))
    starts, ends, at = [], [], 0
    for token in tokens:
        at = space.end() if (space := _SPACE.match(text, at)) else at
        if (end := _end_of(token, text, at)) is None:
            return None
        starts.append(at)
        ends.append(at := end)
    return None if text[at:].strip() else Placed(text, tuple(starts), tuple(ends))


def _fit(text: str, tokens: Sequence[str], offsets: list[object]) -> bool:
    done = 0
    for token, pair in zip(tokens, offsets, strict=False):
        if not isinstance(pair, list) or list(map(type, pair)) != [int, int]:
            return False
        if not done <= pair[0] < pair[1] <= len(text):
            return False
        covered, done = text[pair[0] : pair[1]], pair[1]
        if covered != token and token not in PLAIN_TEXT and "&" not in covered:
            return False
    return len(tokens) == len(offsets)


def _end_of(token: str, text: str, at: int) -> int | None:
    """The text may hold `&amp;` where the token holds `&`."""
    if "&" not in token and text.startswith(token, at):
        return at + len(token)
    for character in token:
        escape = _ESCAPED.match(text, at)
        if escape and html.unescape(f"&{escape[1]}") == character:
            at = escape.end()
        elif text.startswith(character, at):
            at += 1
        else:
            return None
    return at
