"""JSON Lines of text and spans."""

import json
from collections.abc import Iterator

from tempner.corpus.inputs import InputFile
from tempner.corpus.records import Record, TextSpan


def read(file: InputFile) -> Iterator[Record]:
    for number, line in file.lines():
        if line.strip():
            row = json.loads(line)
            spans = [TextSpan(*span) for span in row["label"]]
            yield Record(file.at(number), str(row["id"]), row["date"], row["text"], spans)
