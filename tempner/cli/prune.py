"""`tempner prune`"""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tempner.core.errors import TempnerError
from tempner.core.files import read_json

if TYPE_CHECKING:
    from tempner.plan.plan import Plan


def prune(
    study: Annotated[str | None, typer.Argument(help="By default, the selected study.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Remove what is listed.")] = False,
) -> None:
    """List the runs, data and caches that a study's current settings no longer use."""
    from rich.filesize import decimal

    from tempner.cluster import pruning
    from tempner.cluster.locks import idle_folder
    from tempner.plan.plan import PLAN_JSON, load_plan

    plan = load_plan({"study": study} if study else None)
    last_used = plan.root / PLAN_JSON
    with idle_folder() if delete else nullcontext():
        found = pruning.superseded(plan)
        if not found:
            print(f"Nothing in {plan.root} is superseded.")
            return
        if delete and last_used.is_file() and not _same_runs(last_used, plan):
            # Seeds added with `--config` would otherwise count as superseded.
            raise TempnerError(
                f"study {plan.name} was last run with other settings than config/ now holds",
                remedy=f"Put them there, or confirm these: `tempner run {plan.name} table2.csv`.",
            )
        sizes = {path: pruning.size_in_bytes(path) for path in found}
        for path, kind in found.items():
            print(f"{kind:<13} {decimal(sizes[path]):>10}  {path}")
            if delete:
                pruning.delete(plan, path)
    total = f"{len(sizes)} superseded, {decimal(sum(sizes.values()))}"
    print(f"Removed {total}." if delete else f"{total}. Add --delete to remove them.")


def _same_runs(last_used: Path, plan: "Plan") -> bool:
    return bool(read_json(last_used)["runs"] == json.loads(plan.to_json())["runs"])
