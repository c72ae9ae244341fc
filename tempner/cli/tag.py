"""`tempner tag`: raw text to entities."""

import json
import sys
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from tempner.taggers.ours import Entity

_COLOURS = ("cyan", "yellow", "magenta", "green", "blue", "red")


def tag(
    model: Annotated[Path, typer.Argument(help="results/<study>/model, a run or an export.")],
    file: Annotated[
        Path | None, typer.Argument(help="Lines of text, or JSON Lines. By default stdin.")
    ] = None,
    input_format: Annotated[
        Literal["text", "jsonl"] | None, typer.Option("--format", help="By default detected.")
    ] = None,
    text_field: Annotated[str, typer.Option(help="The JSON field that holds the text.")] = "text",
    output_field: Annotated[str, typer.Option(help="The JSON field to add.")] = "entities",
    encoding: Annotated[str | None, typer.Option(help="By default UTF-8 or UTF-16.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="JSON on a terminal too.")] = False,
    device: Annotated[
        str | None, typer.Option(help="cpu or cuda; by default a GPU if any.")
    ] = None,
) -> None:
    """Find entities, with their offsets, type and confidence: one line out for each line in."""
    from tempner.cli.tag_input import open_rows
    from tempner.taggers.ours import Tagger

    with open_rows(file, input_format, text_field, output_field, encoding) as batches:
        tagger = Tagger.load(model, device=device)
        if tagger.synthetic:
            typer.echo("note: this model was trained on synthetic data", err=True)
        terminal = Console(soft_wrap=True) if sys.stdout.isatty() and not as_json else None
        for rows in batches:
            texts = [str(row.content) for row in rows]
            for row, text, entities in zip(rows, texts, tagger.tag(texts), strict=True):
                if terminal:
                    terminal.print(_highlighted(text, entities))
                    continue
                found = [asdict(e) | {"confidence": round(e.confidence, 4)} for e in entities]
                line = json.dumps(row.fields | {output_field: found}, ensure_ascii=False)
                # Half an emoji, which a JSON escape can hold, goes out as that escape again.
                sys.stdout.buffer.write(f"{line}\n".encode(errors="backslashreplace"))
            sys.stdout.flush()


def _highlighted(text: str, entities: list["Entity"]) -> Text:
    shown, done = Text(), 0
    # The text's own control characters must not reach the terminal.
    text = "".join(
        " " if c < " " or "\x7f" <= c <= "\x9f" or "\ud800" <= c <= "\udfff" else c for c in text
    )
    for entity in entities:
        colour = _COLOURS[zlib.crc32(entity.type.encode()) % len(_COLOURS)]
        shown.append(text[done : entity.start])
        shown.append(text[entity.start : entity.end], f"bold {colour}")
        shown.append(f" [{entity.type} {entity.confidence:.2f}]", colour)
        done = entity.end
    return shown.append(text[done:])
