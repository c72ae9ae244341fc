"""IO, IOB1, IOB2, BIOES and BILOU tags to entities."""

import re
from functools import lru_cache

from tempner.core.tags import Span
from tempner.corpus.notes import Notes, quoted
from tempner.corpus.records import InvalidDocument, Record, type_key

_PREFIXED = re.compile(r"([BIESLUM])\s*[-_‐‑–]\s*(.*)", re.IGNORECASE | re.DOTALL)
_SAME_ROLE = {"L": "E", "U": "S", "M": "I"}
UNNAMED_TYPE = "ENTITY"


@lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str]:
    """A tag's role (`O`, `B`, `I`, `E`, `S`, or empty without a prefix) and its type."""
    tag = tag.strip()
    if tag in ("O", "o"):
        return "O", ""
    if tag in ("B", "I"):
        return tag, UNNAMED_TYPE
    if match := _PREFIXED.fullmatch(tag):
        return _SAME_ROLE.get(match[1].upper(), match[1].upper()), match[2]
    return "", tag


def is_prefixed(tag: str) -> bool:
    return split_tag(tag)[0] not in ("", "O")


def decode(record: Record, notes: Notes, *, prefixed: bool) -> list[Span]:
    """The entities of any scheme. As in conlleval, a tag that continues nothing opens one.

    `prefixed` says that the file's tags have prefixes, so that one without is a slip.
    """
    spans: list[Span] = []
    open_type = None
    for index, tag in enumerate(record.tags):
        role, name = split_tag(tag)
        if role == "O":
            open_type = None
            continue
        if not any(map(str.isalpha, name)) or (prefixed and not role):
            raise InvalidDocument(
                f"the tag {quoted(tag)} of {quoted(record.tokens[index])} is not O or like B-PER",
                origin=_line_of(record, index),
            )
        if role not in ("B", "S") and type_key(name) == open_type:
            spans[-1] = spans[-1]._replace(end=index + 1)
        else:
            if role in ("I", "E"):
                message = "entity that opens without B-, as in IO or IOB1, given one"
                notes.add(message, _line_of(record, index), tag)
            spans.append(Span(index, index + 1, name))
        open_type = None if role in ("E", "S") else type_key(name)
    return spans


def _line_of(record: Record, index: int) -> str:
    if not record.tag_lines:
        return record.origin
    return f"{record.origin.rpartition(':')[0]}:{record.tag_lines[index]}"
