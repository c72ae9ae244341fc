"""`tempner show`"""

import csv
from pathlib import Path
from typing import Annotated

import typer

from tempner.core.errors import TempnerError, did_you_mean
from tempner.core.files import read_json


def show(
    study: Annotated[str | None, typer.Argument(help="By default, the selected study.")] = None,
) -> None:
    """Print a study's Table 5, and where its report is."""
    from tempner.plan.outputs import REPORT
    from tempner.plan.plan import PLAN_JSON, RESULTS
    from tempner.report.wording import SYNTHETIC
    from tempner.study.loading import selected_config, study_files

    name = study or str(selected_config().get("study"))
    table, report, plan = (RESULTS / name / file for file in ("table5.csv", REPORT, PLAN_JSON))
    built = [file for file in (table, report) if file.is_file()]
    if not built:
        known = study_files()
        remedy = f"Run `tempner run {name}`." if name in known else did_you_mean(name, known)
        raise TempnerError(f"there are no results of study {name!r} here", remedy=remedy)
    if table in built:
        print(f"Table 5 of study {name}: mean test F1")
        _print_table(table)
    if plan.is_file() and read_json(plan)["study"]["corpus"]["generate"]:
        print(SYNTHETIC)
    print(f"Report: {report}" if report in built else f"`tempner run {name}` builds the report.")
    for file in built:
        if plan.is_file() and file.stat().st_mtime < plan.stat().st_mtime:
            print(f"{file} is older than the settings last used: run the study again.")


def _print_table(path: Path) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD)
    with path.open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.reader(file)):
            if number:
                table.add_row(*map(Text, row))
                continue
            for index, name in enumerate(row):
                table.add_column(Text(name), justify="right" if index else "left", overflow="fold")
    Console().print(table)
