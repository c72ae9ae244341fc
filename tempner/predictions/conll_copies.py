"""Which sentences of prediction files go right or wrong together, since their texts are copies."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from tempner.predictions.conll import TaggedSentence
from tempner.predictions.copies import NamedText, originals_among
from tempner.predictions.scoring import entities_of
from tempner.text.sameness import text_key


def units_of(
    groups: Sequence[Hashable],
    reference: Sequence[TaggedSentence],
    files: Iterable[Sequence[TaggedSentence]],
) -> Sequence[Hashable]:
    """Return each sentence's source document, or else the one that it copies.

    Some files have filler, such as `x` or a number, in place of their tokens. Those are no copies.
    """
    if not reference[0].tokens:
        return groups
    positions: dict[Hashable, list[int]] = defaultdict(list)
    for position, group in enumerate(groups):
        positions[group].append(position)
    texts = {group: _named_text([reference[n] for n in positions[group]]) for group in positions}
    originals = originals_among(texts)

    # A tagger answers one text in one way, so where answers differ, it saw other texts than these.
    filler = set()
    for sentences in files:
        first_answers: dict[str, list[list[str]]] = {}
        for group, text in texts.items():
            answer = [sentences[n].predicted for n in positions[group]]
            if first_answers.setdefault(text.text, answer) != answer:
                filler.add(originals.get(group, group))

    copies = {copy: original for copy, original in originals.items() if original not in filler}
    units = [copies.get(group, group) for group in groups]
    is_all_filler = len(set(units)) == 1
    return groups if is_all_filler else units


def _named_text(sentences: Sequence[TaggedSentence]) -> NamedText:
    names = {
        text_key(sentence.tokens[first : last + 1])
        for sentence in sentences
        for _, first, last in entities_of(sentence.gold)
    }
    return NamedText(" ".join(" ".join(sentence.tokens) for sentence in sentences), names)
