"""IO, IOB1, IOB2, BIOES and BILOU tags to entities."""

import re
from collections.abc import Sequence, Set
from functools import lru_cache

from tempner.core.tags import Span
from tempner.corpus.notes import Notes, quoted
from tempner.corpus.records import InvalidDocument, Record, TextSpan, type_key

_PREFIXED = re.compile(r"([BIESLUM])\s*[-_‐‑–]\s*(.*)", re.IGNORECASE | re.DOTALL)
_SUFFIXED = re.compile(r"(.+)[-_]([BIESLU])")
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


def prefixes_first(tags: Set[str]) -> dict[str, str]:
    """If a file's tags are all like `PER-B`, each as `B-PER`. One alone may be a type's name."""
    found = {tag: _SUFFIXED.fullmatch(tag) for tag in tags if split_tag(tag)[0] != "O"}
    if any(map(is_prefixed, found)) or not all(found.values()):
        return {}
    return {tag: f"{match[2]}-{match[1]}" for tag, match in found.items() if match}


def join_pieces(text: str, spans: Sequence[TextSpan]) -> list[TextSpan]:
    """A transformers pipeline gives each word piece a span of its own, typed like `I-PER`."""
    joined: list[TextSpan] = []
    for span in sorted(spans, key=lambda span: span.start):
        role, name = split_tag(span.type)
        gap = text[joined[-1].end : span.start] if joined else "…"
        inside_a_word = not gap and text[span.start - 1 : span.start + 1].isalnum()
        goes_on = role in "IE" and not gap.strip() and joined[-1].type == name
        if inside_a_word or goes_on:
            joined[-1] = TextSpan(joined[-1].start, span.end, joined[-1].type)
        else:
            joined.append(TextSpan(span.start, span.end, name))
    return joined


def decode(record: Record, notes: Notes, *, prefixed: bool) -> list[Span]:
    """The entities of any scheme. As in conlleval, a tag that continues nothing opens one.

    `prefixed` says that the file's tags have prefixes, so that one without is a slip.
    """
    spans: list[Span] = []
    open_type = None
    for index, tag in enumerate(record.tags):
        if tag == "O" or split_tag(tag)[0] == "O":
            open_type = None
            continue
        role, name = split_tag(tag)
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
