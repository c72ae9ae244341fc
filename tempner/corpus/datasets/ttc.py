"""The Temporal Twitter Corpus: the authors' full copy, or Zenodo's labels joined to tweet text."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.corpus.annotations.date_forms import date_of_tweet
from tempner.corpus.annotations.placing import place
from tempner.corpus.datasets.published import missing_data_remedy
from tempner.corpus.datasets.ttc_files import TtcFiles
from tempner.corpus.finding import input_files
from tempner.corpus.records import DetailRows, FileRecords, Reading, Record
from tempner.text.tokenising import placeholder_for, tokenise, twokenize_alone

_CONTRACTION = re.compile(r"(?<=\w)(n['’]t|['’](?:s|ve|ll|re|d))$", re.IGNORECASE)


def read(paths: Sequence[Path], reading: Reading) -> Iterator[FileRecords]:
    """Yield each year's tweets as a batch, and record how many of them were recovered."""
    files = TtcFiles()
    for file in input_files(paths, reading):
        files.add(file)
        file.release()
    labelled = defaultdict(list)
    for record in files.labels.values():
        labelled[str(record.date)].append(record)
    batches = []
    recovery: DetailRows = []
    for year in sorted({*labelled, *files.full_copy}):
        lost: Counter[str] = Counter()
        if year in files.full_copy:
            records = _from_full_copy(files.full_copy[year], labelled[year], reading)
            lost["missing"] = max(len(labelled[year]) - len(records), 0)
        else:
            records = list(_joined(labelled[year], files.texts, lost, reading))
        batches.append(FileRecords(year, [_finished(record, year, files) for record in records]))
        recovery.append(
            {
                "year": year,
                "annotated": len(records) + lost.total(),
                "recovered": len(records),
                "missing": lost["missing"],
                "unalignable": lost["unalignable"],
            }
        )
    _check_usable(batches, files, paths[0], reading)
    reading.details["ttc_recovery"] = recovery
    yield from batches


def _from_full_copy(
    records: list[Record], labelled: list[Record], reading: Reading
) -> list[Record]:
    """Return its tweets, with Zenodo's ids if both list the same tags in the same order."""
    in_split_files = Counter(tuple(record.tokens) for record in records if record.split)
    kept = []
    for record in records:
        if not record.split and in_split_files[tuple(record.tokens)] > 0:
            in_split_files[tuple(record.tokens)] -= 1
            reading.notes.add(
                "tweet read from its split's file, not its year's", record.origin, kind="left_out"
            )
        else:
            kept.append(record)
    if [list(record.tags) for record in kept] != [list(record.tags) for record in labelled]:
        return kept
    return [replace(record, id=twin.id) for record, twin in zip(kept, labelled, strict=True)]


def _joined(
    labelled: list[Record], texts: dict[str, str], lost: Counter[str], reading: Reading
) -> Iterator[Record]:
    for record in labelled:
        text = texts.get(str(record.id))
        if record.tokens:
            yield record
        elif text is None:
            lost["missing"] += 1
            reading.notes.add(
                "tweet whose text is missing left out", record.origin, record.id, kind="left_out"
            )
        elif tokens := _cut_into(text, len(record.tags)):
            yield replace(record, tokens=tokens, text=text, offsets=_offsets(text, tokens))
        else:
            lost["unalignable"] += 1
            message = "tweet whose tokens and tags differ in number left out"
            reading.notes.add(message, record.origin, record.id, kind="left_out")


def _cut_into(text: str, count: int) -> list[str] | None:
    return next((tokens for tokens in _tokenisations(text) if len(tokens) == count), None)


def _tokenisations(text: str) -> Iterator[list[str]]:
    """Yield ways to cut a tweet. The labels were made for Twokenize, with escapes or without.

    A vocabulary of the full copy has `n't` and `'s` as tokens, but `I'm` whole.
    """
    ours = [token.text for token in tokenise(text)]
    for tokens in (twokenize_alone(html.unescape(text)), twokenize_alone(text), ours):
        yield tokens
        yield [part for token in tokens for part in _CONTRACTION.split(token) if part]


def _offsets(text: str, tokens: list[str]) -> list[list[int]]:
    """Return where the tokens lie, before placeholders hide what the text says."""
    if placed := place(text, tokens):
        return [list(pair) for pair in zip(placed.starts, placed.ends, strict=True)]
    return [[token.start, token.end] for token in tokenise(text)]


def _finished(record: Record, year: str, files: TtcFiles) -> Record:
    posted = date_of_tweet(record.id) or ""
    return replace(
        record,
        date=posted if posted.startswith(year) else year,
        tokens=[placeholder_for(token) for token in record.tokens],
        split=record.split or files.splits.get(str(record.id)),
    )


def _check_usable(
    batches: list[FileRecords], files: TtcFiles, path: Path, reading: Reading
) -> None:
    records = [record for batch in batches for record in batch.records]
    if not records:
        held = f"labels for {len(files.labels):,} tweets" if files.labels else "no labels"
        raise TempnerError(
            f"holds {held}, and no tweet's text that fits them",
            where=path,
            remedy=missing_data_remedy("ttc"),
        )
    if files.splits and not any(record.split for record in records):
        message = "official dev and test ids match no tweet, so they were not used"
        reading.notes.add(message, path.name, count=len(files.splits), kind="ignored")
