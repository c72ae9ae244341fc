"""`tempner tag`: raw text to entities."""

import json
import re
import sys
import zlib
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console
from rich.text import Text

from tempner.text.stream import NoTextColumn, Row, TextStream

if TYPE_CHECKING:
    from tempner.taggers.entities import Entity

_COLOURS = ("cyan", "yellow", "magenta", "green", "blue", "red")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def tag(
    model: Annotated[Path, typer.Argument(help="results/<study>/model, a run or an export.")],
    file: Annotated[
        Path | None, typer.Argument(help="Lines of text, JSON Lines or a table. By default stdin.")
    ] = None,
    input_format: Annotated[
        Literal["text", "jsonl", "table"] | None,
        typer.Option("--format", help="By default detected."),
    ] = None,
    text_field: Annotated[
        str, typer.Option(help="The field or column with the text or tokens.")
    ] = "text",
    output_field: Annotated[str, typer.Option(help="The JSON field to add.")] = "entities",
    encoding: Annotated[str | None, typer.Option(help="By default detected.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="JSON on a terminal too.")] = False,
    device: Annotated[
        str | None, typer.Option(help="cpu or cuda; by default a GPU if any.")
    ] = None,
) -> None:
    """Find entities, with their offsets, type and confidence: one line out for each line in."""
    from tempner.taggers.ours import Tagger

    file = None if file == Path("-") else file
    source = TextStream(str(file or "stdin"), input_format, text_field, output_field, encoding)
    batches = _checked_rows(file, source)
    tagger = Tagger.load(model, device=device)
    if tagger.synthetic:
        typer.echo("note: this model was trained on synthetic data", err=True)
    terminal = Console(soft_wrap=True) if sys.stdout.isatty() and not as_json else None
    for rows in batches:
        contents = [source.content(row) or "" for row in rows]
        for row, content, entities in zip(rows, contents, tagger.tag(contents), strict=True):
            if terminal:
                text = content if isinstance(content, str) else " ".join(content)
                terminal.print(_highlighted(text, entities))
                continue
            found = [_as_json(entity) for entity in entities]
            line = json.dumps(row | {output_field: found}, ensure_ascii=False, default=str)
            # Half an emoji, which a JSON escape can hold, goes out as that escape again.
            sys.stdout.buffer.write(f"{line}\n".encode(errors="backslashreplace"))
        sys.stdout.flush()


def _checked_rows(file: Path | None, source: TextStream) -> Iterable[list[Row]]:
    """A file is read through first, so that a bad line leaves no partial output."""
    from tempner.corpus.text_rows import text_rows, token_rows

    if file is None and sys.stdin.buffer.seekable():
        start = sys.stdin.buffer.tell()
        deque(text_rows(None, source), maxlen=0)
        sys.stdin.buffer.seek(start)
    elif file and file.is_file():
        try:
            deque(text_rows(file, source), maxlen=0)
        except NoTextColumn as fault:
            return [token_rows(file, source, fault)]
    elif file:
        file.stat()
    return text_rows(file, source)


def _as_json(entity: "Entity") -> dict[str, object]:
    return vars(entity) | {"confidence": entity.confidence and round(entity.confidence, 4)}


def _highlighted(text: str, entities: list["Entity"]) -> Text:
    shown, done = Text(), 0
    # The text's own control characters must not reach the terminal.
    text = _CONTROLS.sub(" ", text)
    for entity in entities:
        colour = _COLOURS[zlib.crc32(entity.type.encode()) % len(_COLOURS)]
        shown.append(text[done : entity.start])
        shown.append(text[entity.start : entity.end], f"bold {colour}")
        score = "" if entity.confidence is None else f" {entity.confidence:.2f}"
        shown.append(f" [{_CONTROLS.sub(' ', entity.type)}{score}]", colour)
        done = entity.end
    return shown.append(text[done:])
