"""Phrases that look like new names and that the tagger leaves untagged, but for dates and times."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set

from tempner.predictions.shape import ScoredSpan
from tempner.text.sameness import wording_checksum

# Usernames, addresses and the stump of a cut-off text are matched so as not to pass for words.
_WORD = re.compile(r"(?P<no_word>[@＠]\w+|https?:\S*|www\.\S+|#?\w+…)|#?\w+(?:[-'’.:/]\w+)*")
_CALENDAR_WORD = re.compile(
    r"\d[\d:./h-]*(?:t[\d:.]+z?|st|nd|rd|th|s|[ap]\.?m)?|[ap]\.?m|utc|gmt|[ecmp][sd]?t|ces?t|[bi]st"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?|today|tonight|tomorrow|yesterday"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat",
    re.IGNORECASE,
)
_LINKS = {"of", "at", "on", "the", "to"}
_LONGEST = 5


def is_date_or_time(name: str) -> bool:
    """Return whether a name has only numbers and English words of the calendar or the clock."""
    words = [word[0] for word in _WORD.finditer(name) if word[0].lower() not in _LINKS]
    return bool(words) and all(map(_CALENDAR_WORD.fullmatch, words))


def vocabulary_of(texts: Iterable[str]) -> set[str]:
    """Return a checksum of each word of these texts, and of each run of capitalised words."""
    texts = list(texts)
    words = {word[0] for text in texts for word in _WORD.finditer(text)}
    vocabulary = {wording_checksum(word) for word in words}
    runs = (text[start:end] for text in texts for start, end in _runs(text, (), frozenset()))
    return vocabulary | set(map(wording_checksum, runs))


def untagged_phrases(
    text: str, entities: Sequence[ScoredSpan], vocabulary: Set[str]
) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each new run of capitalised or new words that touches no entity."""
    for start, end in _runs(text, entities, vocabulary):
        if end - start > 2 and wording_checksum(text[start:end]) not in vocabulary:
            yield start, end


def _runs(
    text: str, entities: Sequence[ScoredSpan], vocabulary: Set[str]
) -> Iterator[tuple[int, int]]:
    def may_be_in_a_name(word: re.Match[str]) -> bool:
        if word["no_word"]:
            return False
        is_new = bool(vocabulary) and wording_checksum(word[0]) not in vocabulary
        if not (is_new or word[0][0].isupper()) or _CALENDAR_WORD.fullmatch(word[0]):
            return False
        return not any(span.start < word.end() and word.start() < span.end for span in entities)

    runs: list[list[re.Match[str]]] = []
    for word in filter(may_be_in_a_name, _WORD.finditer(text)):
        follows = runs and text[runs[-1][-1].end() : word.start()] == " "
        if follows and not word[0].startswith("#"):
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        # Without a vocabulary, one capitalised word may merely start a sentence.
        if len(run) <= _LONGEST and (vocabulary or len(run) > 1):
            yield run[0].start(), run[-1].end()
