"""The one way from what a command, a file or a function answers to a checked prediction."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import regex

from tempner.core.errors import TempnerError
from tempner.core.notes import Note
from tempner.corpus.annotations.offsets import CODE_POINTS, Counting
from tempner.corpus.annotations.schemes import join_pieces
from tempner.corpus.formats.json_spans import SpanParts, as_offset, span_parts
from tempner.corpus.notes import quoted
from tempner.corpus.records import InvalidDocument, TextSpan, tidy_type
from tempner.corpus.rows.field_names import plain_name
from tempner.predictions.shape import Prediction, ScoredSpan
from tempner.taggers.placing import place_names, place_offsets

SPAN_FIELDS = ("predictions", "prediction", "entities", "ents")
"""Where a row has its predicted spans, in order of preference."""

_OF_A_TWEET = {"hashtags", "mentions", "urls", "user_mentions"}
_PIECE = regex.compile(r"[BIESLUM][-_].")
# `E-MAIL` alone is a type, and not the end of a `MAIL`.
_SURELY_A_PIECE = regex.compile(r"[BISU]-.")
# Softmax in float32 can overshoot.
_HIGHEST_SCORE = 1.0001
_SHAPES = "Give each entity a start, an end and a type, or only its text and type."


def checked_prediction(
    answer: object, text: str, where: str, counting: Counting = CODE_POINTS
) -> Prediction:
    """Return the prediction in a list of spans, or in a row or document that holds one.

    Spans may overlap. Those with the same offsets come in the order of their scores. Offsets are
    taken by `counting`, unless the spans' own text or the words' edges show another unit.
    """
    notes: list[Note] = []
    try:
        spans = _checked(given_spans(answer), text, counting, notes)
        candidates = _candidates(answer, spans, text, counting)
    except InvalidDocument as fault:
        raise TempnerError(fault.cause, where=where, remedy=_SHAPES) from None
    if not all(map(_has_probability_or_none, spans)):
        notes.append(Note("ignored", "answer whose scores are not from 0 to 1 read without them"))
        spans = [span._replace(score=None) for span in spans]
    return Prediction(tuple(spans), candidates, notes=tuple(notes))


def given_spans(answer: object) -> list[SpanParts]:
    """Return what each span of an answer states, as yet unchecked against its text."""
    found = []
    for span in _listed_spans(answer):
        parts = span_parts(span, in_characters=True)
        has_offsets = parts.start is not None and parts.end is not None
        has_name = parts.start is None and parts.end is None and bool((parts.surface or "").strip())
        if not (has_offsets or has_name) or not isinstance(parts.label, str):
            raise InvalidDocument(f"gave {quoted(span)}, not a start, an end and a type")
        if not tidy_type(parts.label):
            raise InvalidDocument(f"gave {quoted(span)}, whose type is empty")
        if has_offsets:
            parts = parts._replace(start=as_offset(parts.start), end=as_offset(parts.end))
        if parts.label != "O":
            found.append(parts._replace(label=tidy_type(parts.label), score=_number(parts.score)))
    return found


def holds_spans(row: Mapping[Any, Any]) -> bool:
    """Return whether a row has one of the `SPAN_FIELDS`."""
    return not _by_plain_name(row).keys().isdisjoint(SPAN_FIELDS)


def is_of_a_tweet(entities: object) -> bool:
    """Return whether these are Twitter's `entities`, which no tagger found."""
    return isinstance(entities, Mapping) and not _OF_A_TWEET.isdisjoint(entities)


def _listed_spans(answer: Any) -> Iterable[Any]:
    if isinstance(answer, Mapping):
        return _spans_in_mapping(answer)
    for name in ("ents", "entities"):  # Documents of spaCy, Stanza and Azure.
        if hasattr(answer, name):
            return _listed_spans(getattr(answer, name))
    if hasattr(answer, "get_spans"):  # A sentence of Flair.
        return list(answer.get_spans())
    if not isinstance(answer, Iterable) or isinstance(answer, str | bytes):
        raise InvalidDocument(f"gave {quoted(answer)}, not a list of entities")
    items = list(answer)
    if items and all(map(_is_label_studio_prediction, items)):
        if len(items) > 1:
            raise InvalidDocument(
                f"has the predictions of {len(items)} models. "
                "Choose one, as in --predictions-field predictions.0"
            )
        return _spans_in_mapping(items[0])
    return items


def _spans_in_mapping(answer: Mapping[Any, Any]) -> Iterable[Any]:
    fields = _by_plain_name(answer)
    for name in SPAN_FIELDS:
        if name in fields:
            return _listed_spans(fields[name])
    if _is_label_studio_prediction(answer):
        # Its other results classify the text, or relate two spans.
        results = (result for result in answer["result"] if isinstance(result, Mapping))
        return [result for result in results if result.get("type", "labels") == "labels"]
    # As language models are asked to answer: `{"PER": ["Ana Quib"], "LOC": []}`.
    if not is_of_a_tweet(answer) and all(map(_is_list_of_names, answer.values())):
        return [(name, label) for label, names in answer.items() for name in names]
    raise InvalidDocument(f"gave {quoted(answer)}, not a list of entities")


def _by_plain_name(row: Mapping[Any, Any]) -> dict[str, Any]:
    return {plain_name(str(key)): value for key, value in row.items()}


def _is_label_studio_prediction(value: object) -> bool:
    return isinstance(value, Mapping) and isinstance(value.get("result"), list)


def _is_list_of_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _number(score: Any) -> float | None:
    """Return a score as a float, which is NaN for one that is no number."""
    if score is None:
        return None
    try:
        number = float(score)
    except (TypeError, ValueError, OverflowError):
        return math.nan
    return 1.0 if 1 < number < _HIGHEST_SCORE else number


def _has_probability_or_none(span: ScoredSpan) -> bool:
    return span.score is None or 0 <= span.score <= 1


def _checked(
    given: list[SpanParts], text: str, counting: Counting, notes: list[Note]
) -> list[ScoredSpan]:
    with_offsets = [parts for parts in given if parts.start is not None]
    names = [parts for parts in given if parts.start is None]
    spans = [*place_offsets(text, with_offsets, counting, notes), *place_names(text, names, notes)]
    distinct: dict[tuple[int, int, str], ScoredSpan] = {}
    for span in sorted(_whole_entities(spans, text), key=_by_place_and_score):
        distinct.setdefault((span.start, span.end, span.type), span)
    return list(distinct.values())


def _by_place_and_score(span: ScoredSpan) -> tuple[int, int, float]:
    score = -math.inf if span.score is None or math.isnan(span.score) else span.score
    return span.start, span.end, -score


def _whole_entities(spans: list[ScoredSpan], text: str) -> list[ScoredSpan]:
    """Join the spans typed `B-PER` and `I-PER`. An entity's score is the mean of its pieces'."""
    if not any(_SURELY_A_PIECE.match(span.type) for span in spans):
        return spans
    pieces = sorted((span for span in spans if _PIECE.match(span.type)), key=_by_place_and_score)
    entities = [span for span in spans if not _PIECE.match(span.type)]
    done = 0
    for entity in join_pieces(text, [TextSpan(p.start, p.end, p.type) for p in pieces]):
        scores = []
        while done < len(pieces) and pieces[done].start < entity.end:
            scores.append(pieces[done].score)
            done += 1
        known = [score for score in scores if score is not None]
        score = sum(known) / len(known) if known else None
        entities.append(ScoredSpan(entity.start, entity.end, entity.type, score))
    return entities


def _candidates(
    answer: object, chosen: list[ScoredSpan], text: str, counting: Counting
) -> tuple[ScoredSpan, ...] | None:
    """Return a row's candidates, with the chosen spans among them."""
    if not isinstance(answer, Mapping) or answer.get("candidates") is None:
        return None
    candidates = _checked(given_spans(answer["candidates"]), text, counting, notes=[])
    for span in candidates:
        if span.score is None or not _has_probability_or_none(span):
            name = quoted(text[span.start : span.end])
            raise InvalidDocument(f"the candidate {name} needs a `confidence` from 0 to 1")
    listed = {(span.start, span.end, span.type) for span in candidates}
    for span in chosen:
        is_scored = span.score is not None and _has_probability_or_none(span)
        if is_scored and (span.start, span.end, span.type) not in listed:
            candidates.append(span)
    return tuple(sorted(candidates))
