"""`tempner export`: a model as one self-contained folder."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from tempner.core.errors import TempnerError, printable


def export(
    model: Annotated[Path, typer.Argument(help="A run's folder, as runs.csv lists them.")],
    target: Annotated[Path, typer.Argument(help="A new folder.")],
) -> None:
    """Copy a model, with the vectors and language models it needs, into one folder."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise TempnerError("exists already", where=target, remedy="Name a new folder.")

    from tempner.model.export import export_model

    card = model / "README.md"
    extra = {}
    if card.is_symlink():
        typer.echo(printable(f"note: {card} is a link to another file, and is left out."), err=True)
    elif card.is_file():
        extra[card.name] = card.read_text(encoding="utf-8", errors="replace")
    export_model(model, target.resolve(), extra)
    typer.echo(printable(f"Exported. Try: tempner tag {shlex.quote(str(target))}"), err=True)
