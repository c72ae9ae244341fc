"""What `tempner tag` reads: a file or a pipe, in batches as it arrives."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, cast

from tempner.text.stream import Format, TextStream


class InputRow(NamedTuple):
    fields: dict[str, Any]
    """Written out again, beside the entities."""
    content: str | list[str]
    """Running text, or ready tokens."""


@contextmanager
def open_rows(
    file: Path | None,
    input_format: Format | None,
    text_field: str,
    output_field: str,
    encoding: str | None,
) -> Iterator[Iterator[list[InputRow]]]:
    piped = file is None or file == Path("-")
    source = TextStream(
        "stdin" if piped else str(file), input_format, text_field, output_field, encoding
    )
    with sys.stdin.buffer if file is None or piped else file.open("rb") as opened:
        stream = cast("io.BufferedIOBase", opened)
        if stream.seekable():
            # A file can be checked whole first, so that a bad line leaves no partial output.
            start = stream.tell()
            for _ in source.batches(stream):
                pass
            stream.seek(start)
        yield ([InputRow(row, row[text_field]) for row in rows] for rows in source.batches(stream))
