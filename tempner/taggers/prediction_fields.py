"""Which field or column of a file holds its predictions, and not the gold labels beside them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

from tempner.core.errors import TempnerError, did_you_mean
from tempner.corpus.annotations.schemes import split_tag
from tempner.corpus.formats.json_spans import SCORE_FIELDS
from tempner.corpus.inputs import InputFile
from tempner.corpus.records import InvalidDocument
from tempner.corpus.rows.field_names import USUAL_NAMES, plain_name
from tempner.corpus.rows.fields import Fields
from tempner.taggers.spans import SPAN_FIELDS, given_spans, is_of_a_tweet

_SAYS_PREDICTED = re.compile(r"(^|_)(preds?|predicted|predictions?)(_|$)")
_GOLD = {*USUAL_NAMES["tags"], "completions"} - set(SPAN_FIELDS)
_SAYS_GOLD = re.compile(r"(^|_)(gold|true|truth|reference|expected)(_|$)")
_NEVER_LABELS = {"candidates", "meta", "metadata", "data", "sents", *USUAL_NAMES["tokens"]}
_SAMPLED_LINES = 5000
_NAME_IT = "Name the one with the predictions with --predictions-field."


def predictions_field(rows: Sequence[Fields], named: str | None, file: InputFile) -> str:
    """Return the field to read. One that gold labels go by is taken only if there is no other."""
    present = list(dict.fromkeys(str(key) for row in rows for key in row.row))
    if named:
        is_present = plain_name(named) in map(plain_name, present)
        if not is_present and all(row.get(named) is None for row in rows):
            remedy = did_you_mean(named, present)
            raise TempnerError(f"has no field {named!r}", where=file.name, remedy=remedy)
        return named
    values = {name: [row.row[name] for row in rows if name in row.row] for name in present}
    labelled = [name for name in present if _holds_labels(name, values[name])]
    gold_field = plain_name(file.reading.options.tags_field or "")
    # A `prediction` may also be a class of the whole text.
    predicted = [
        name
        for name in present
        if _SAYS_PREDICTED.search(plain_name(name))
        and (name in labelled or any(map(_may_hold_spans, values[name])))
    ]
    usual = [
        name
        for name in present
        if plain_name(name) in ("entities", "ents") and not any(map(is_of_a_tweet, values[name]))
    ]
    if len(labelled) > 1:
        usual = [name for name in usual if plain_name(name) != gold_field]
    if len(predicted) > 1:
        predicted = [name for name in predicted if name in labelled] or predicted
    # In a file where nothing at all was found, the name alone must tell.
    empty = [name for name in present if plain_name(name) in _GOLD and [] in values[name]]
    found = predicted or usual or labelled or empty
    if set(predicted).isdisjoint(labelled):
        found = _by_their_scores(found, labelled, values, gold_field)
    if len(found) > 1:
        cause = f"has entities in both {found[0]!r} and {found[1]!r}"
        raise TempnerError(cause, where=file.name, remedy=_NAME_IT)
    if not found or _SAYS_GOLD.search(plain_name(found[0])):
        cause = f"none of its fields ({', '.join(present[:12])}) holds a list of predicted entities"
        remedy = "Write a row for each text, with `entities`, or pass --predictions-field."
        raise TempnerError(cause, where=file.name, remedy=remedy)
    # `tag` adds its field last, and one in which nothing was found has no scores to show that.
    last = present[-1]
    if found == usual and last != "candidates" and all(value == [] for value in values[last]):
        labelled.append(last)
    _note_doubt(found[0], labelled, gold_field, file)
    return found[0]


def _by_their_scores(
    likeliest: list[str], labelled: list[str], values: dict[str, list[Any]], gold_field: str
) -> list[str]:
    """Return the fields that may hold the predictions, given that gold spans have no scores.

    Gold labels may be called `entities` too, and `tag` then writes under another name.
    """
    scored = [name for name in labelled if any(map(_has_scores, values[name]))]
    if len(scored) != 1:
        rivals = [name for name in labelled if not _is_gold(name, gold_field)]
        return rivals if set(likeliest) < set(rivals) and not scored else likeliest
    [name] = scored
    if not _is_gold(name, gold_field):
        return scored
    # Gold labels that began as a model's may have kept its scores.
    rivals = [other for other in likeliest if other in labelled and other != name]
    return [*rivals, name] if rivals else likeliest


def _has_scores(value: object) -> bool:
    """Return whether a list has a span with a field for a score. `tag` writes one even if empty."""
    spans = value if isinstance(value, list) else []
    keys = (key for span in spans if isinstance(span, dict) for key in span)
    return any(plain_name(str(key)) in SCORE_FIELDS for key in keys)


def _is_gold(name: str, gold_field: str) -> bool:
    return plain_name(name) in {*_GOLD, gold_field} or bool(_SAYS_GOLD.search(plain_name(name)))


def last_tag_column(file: InputFile) -> int | None:
    """Return the last column of a CoNLL file that holds tags, counted from 1, if any does."""
    lines = (line for _, line in islice(file.lines(), _SAMPLED_LINES))
    rows = [line.split("\t" if "\t" in line else None) for line in lines if line.strip()]
    rows = [[cell for cell in row if cell.strip()] for row in rows if not row[0].startswith("#")]
    if not rows:
        return None
    [(width, _)] = Counter(map(len, rows)).most_common(1)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    with_tags = [number for number, cells in enumerate(columns, 1) if _are_tags(cells)]
    return with_tags[-1] if with_tags else None


def is_list_of_tags(value: object) -> bool:
    """Return whether a value has a tag, or a tag's number, for each token."""
    return isinstance(value, list) and bool(value) and all(type(v) in (str, int) for v in value)


def _note_doubt(chosen: str, labelled: Sequence[str], gold_field: str, file: InputFile) -> None:
    others = [name for name in labelled if name != chosen and not _is_gold(name, gold_field)]
    if _is_gold(chosen, gold_field):
        message = f"file whose only labels, in {chosen!r}, are taken as predictions"
    elif others:
        message = f"file read by {chosen!r}, and not {others[0]!r}; see --predictions-field"
    else:
        return
    file.reading.notes.add(message, file.name, kind="assumed")


def _may_hold_spans(value: object) -> bool:
    """Return whether a value is empty, or has a shape that no class of a whole text has."""
    if isinstance(value, str):
        return value.lstrip().startswith(("[", "{", "```"))
    return isinstance(value, list | dict) or value is None


def _holds_labels(name: str, values: Sequence[Any]) -> bool:
    if plain_name(name) in _NEVER_LABELS:
        return False
    if all(isinstance(value, str) for value in values):  # A table with a token in each row.
        return _are_tags(values)
    tags = [tag for value in values if is_list_of_tags(value) for tag in value]
    if tags and all(type(tag) is int for tag in tags):
        return plain_name(name) in _GOLD or bool(_SAYS_PREDICTED.search(plain_name(name)))
    return _are_tags(list(map(str, tags))) or any(map(_are_spans, values))


def _are_tags(cells: Sequence[str]) -> bool:
    roles = Counter(split_tag(cell)[0] for cell in cells)
    # Without prefixes, only the O shows that these are tags.
    return bool(cells) and (not roles[""] or 2 * roles["O"] > len(cells))


def _are_spans(value: object) -> bool:
    if not isinstance(value, list | dict):
        return False
    try:
        return bool(given_spans(value))
    except InvalidDocument:
        return False
