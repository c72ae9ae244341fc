"""What a person would see at a glance in a file that has been misread, whichever reader read it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from tempner.core.errors import TempnerError
from tempner.corpus.annotations.preparing import Annotation
from tempner.corpus.annotations.schemes import is_prefixed
from tempner.corpus.notes import quoted
from tempner.corpus.records import FileRecords, Reading, type_key
from tempner.text.tokenising import is_unspaced

_PATH = re.compile(r"(?:[a-z0-9]+://|/|[A-Z]:\\)\S+\.(?:txt|html?|json|pdf|xml)(?:\?\S*)?")
_NO_TYPE = re.compile(r"""^\W*[\[{(]\s*["'{\[(\d]|\w=|[\s_,|](?:O|[BI]-\w+)[\s_,|]|^.{80}""")
_MISFIT = re.compile("widened|earlier span|covers no token")
# Below these, a small file may look odd by chance.
_ENOUGH_SPANS, _ENOUGH_TOKENS, _ENOUGH_TYPES = 10, 200, 30
_MOST_TYPES = 2000


def check_records(batch: FileRecords, reading: Reading) -> None:
    """One file, before its tags are interpreted."""
    records = batch.records
    texts = [record.text.strip() for record in records if record.text]
    if 2 * sum(bool(_PATH.fullmatch(text)) for text in texts) > len(texts):
        cause = f"has a path or an address like {quoted(texts[0])} where the text should be"
        _refuse(reading, batch.name, cause, "Export the texts themselves, or pass --text-field")
    tokenised = [record for record in records if record.tokens]
    spaced = (record.tokens for record in tokenised if " " in "".join(record.tokens))
    sentences = [token for own in spaced for token in own if token.count(" ") > 1]
    tokens = sum(len(record.tokens) for record in tokenised)
    if 2 * len(sentences) > tokens:
        cause = f"its tokens are whole sentences, like {quoted(sentences[0])}"
        remedy = "Give it a token per row, or spans with offsets, or pass --tokens-field"
        _refuse(reading, batch.name, cause, remedy)
    longer = [record.tokens for record in tokenised if len(record.tokens) > 1]
    if all(len(set(own)) == 1 for own in longer) and len({own[0] for own in longer}) > 1:
        cause = f"each document's tokens repeat one value, like the id {quoted(longer[0][0])}"
        _refuse(reading, batch.name, cause, "Pass --token-column or --tokens-field")
    tags = Counter(chain.from_iterable(record.tags for record in tokenised))
    dropped = set(map(type_key, reading.options.drop))
    if not any(tag.strip() in ("O", "o") or type_key(tag) in dropped for tag in tags):
        enough = _ENOUGH_TOKENS if any(map(is_prefixed, tags)) else 6
        if tokens >= enough:
            commonest = tags.most_common(1)[0][0]
            cause = f"has no O for words outside entities; its commonest tag is {quoted(commonest)}"
            remedy = "If that tag means outside, name it with --drop; else pass --tag-column"
            _refuse(reading, batch.name, cause, remedy)


def check_corpus(annotations: Sequence[Annotation], reading: Reading) -> None:
    """All files, before their types are settled."""
    types, counts, where = reading.types, reading.notes.counts, annotations[0].file
    choose = "Name the labels with --tags-field or --tag-column"
    for name in filter(_NO_TYPE.search, types):
        origins = (a.record.origin for a in annotations if any(s.type == name for s in a.spans))
        _refuse(reading, next(origins, where), f"{quoted(name)} is no entity type", choose)
    if len(types) > min(_MOST_TYPES, max(_ENOUGH_TYPES, 0.8 * types.total())):
        cause = f"its {len(types):,} entity types look like words: {quoted(list(types))}"
        _refuse(reading, where, cause, choose)
    misfits = sum(n for note, n in counts.items() if _MISFIT.search(note))
    if 2 * misfits > types.total():
        cause = f"{misfits:,} of its {types.total():,} spans do not fit its tokens"
        if reading.options.twitter and is_unspaced(t for a in annotations for t in a.tokens):
            _refuse(reading, where, cause, "For a script without spaces, pass --no-twitter")
        elif types.total() >= _ENOUGH_SPANS:
            _refuse(reading, where, cause, "Check what its offsets count, or pass --no-twitter")
    unread = [note for note in counts if "no labelled span" in note]
    if unread and not any(annotation.spans for annotation in annotations):
        cause = f"has labels, but none was read ({counts[unread[0]]:,} × {unread[0]})"
        _refuse(reading, where, cause, choose)


def _refuse(reading: Reading, where: str, cause: str, remedy: str) -> None:
    if not reading.options.allow_implausible:
        remedy += ". If it is right as it is, pass --allow-implausible."
        raise TempnerError(cause, where=where, remedy=remedy)
