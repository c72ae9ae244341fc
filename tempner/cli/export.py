"""`tempner export`: a model as one self-contained folder."""

from pathlib import Path
from typing import Annotated

import typer

from tempner.core.errors import TempnerError


def export(
    model: Annotated[Path, typer.Argument(help="A run's folder, as runs.csv lists them.")],
    target: Annotated[Path, typer.Argument(help="A new folder.")],
) -> None:
    """Copy a model, with the vectors and language models it needs, into one folder."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise TempnerError("exists already", where=target, remedy="Name a new folder.")

    from tempner.model.export import export_model

    card = model / "README.md"
    extra = {card.name: card.read_text(encoding="utf-8")} if card.is_file() else None
    export_model(model, target.resolve(), extra)
    typer.echo(f"Exported. Try: tempner tag {target}", err=True)
