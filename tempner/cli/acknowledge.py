"""`tempner acknowledge`: close a monitor's open alarms."""

from pathlib import Path
from typing import Annotated

import typer

from tempner.cli import tagger_options as shared
from tempner.cli.monitor import Webhook
from tempner.core.errors import printable


def acknowledge(
    state: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of monitor --state.")],
    days: Annotated[
        int,
        typer.Option(help="They stay closed for so many days of text, unless F1 falls further."),
    ] = 28,
    webhook: Webhook = None,
) -> None:
    """Close the open alarms of a monitor's state."""
    from tempner.monitor import acknowledging

    done = acknowledging.acknowledge(state, days=days, webhook=webhook)
    shared.print_notes(note for note in done.watch.notes if note.kind == "webhook_failed")
    for alarm in done.alarms:
        about = [f"{key} {alarm[key]}" for key in ("type", "segment", "since") if alarm[key]]
        print(printable(f"Acknowledged: {', '.join([alarm['cause'], *about])}."))
    if done.alarms:
        print(f"It opens again if F1 falls further, or if this lasts beyond text of {done.until}.")
    else:
        print("No alarm is open.")
