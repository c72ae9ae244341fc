"""The `tempner` command. Each subcommand is one file, and imports what is heavy when it runs."""

import typer

from tempner.core.errors import plain_errors

app = typer.Typer(
    help="Measure how named-entity recognisers decay over time, and train against it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    with plain_errors():
        app()
