"""`tempner convert`: any corpus to JSON Lines."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tempner.cli.reading_options import Paths, print_notes, with_read_options
from tempner.core.document import write_documents
from tempner.core.errors import TempnerError

if TYPE_CHECKING:
    from tempner.corpus.options import ReadOptions


@with_read_options
def convert(
    paths: Paths,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here instead of to stdout.")
    ] = None,
    *,
    options: "ReadOptions",
) -> None:
    """Write a corpus as JSON Lines of id, date, tokens and IOB2 tags."""
    from tempner.corpus.reading import read_corpus

    if output and (output.is_dir() or output.resolve() in {path.resolve() for path in paths}):
        cause = "is a folder" if output.is_dir() else "is also an input, and would be overwritten"
        raise TempnerError(cause, where=output, remedy="Give --output another file name.")
    corpus = read_corpus(paths, options)
    lines = (f"{document.to_json()}\n".encode() for document in corpus.documents)
    if output is None or output == Path("-"):
        sys.stdout.buffer.writelines(lines)
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():
        with output.open("wb") as device:  # A device or pipe must not be replaced by a file.
            device.writelines(lines)
    else:
        write_documents(output, corpus.documents)
    print_notes(corpus)
    typer.echo(f"documents written: {len(corpus.documents):,}", err=True)
