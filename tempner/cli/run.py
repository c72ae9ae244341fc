"""`tempner run`"""

import os
import subprocess
import sys
import time
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from tempner.cli.dry_run import print_dry_run
from tempner.cli.show import print_results


def run(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STUDY] [TARGET]... [-- SNAKEMAKE ARGS]",
            help="By default, every output of the selected study. A target is like table5.csv.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Only count the jobs and estimate their time.")
    ] = False,
) -> None:
    """Build a study's results in this folder, training whatever is missing."""
    from tempner.plan.outputs import REPORT
    from tempner.plan.plan import RESULTS, SELECTION_FILE

    command = snakemake_command(words or [])
    if dry_run:
        print_dry_run(command)
        return
    started = time.time()
    if status := _wait_for(command):
        _repeat_errors(RESULTS, started)
        raise typer.Exit(status if status > 0 else 128 - status)
    if SELECTION_FILE.is_file() and not {"-n", "--dry-run", "--dryrun"} & set(command):
        study = SELECTION_FILE.read_text(encoding="utf-8").strip()
        if any((RESULTS / study / file).is_file() for file in ("table5.csv", REPORT)):
            print_results(study)


def snakemake_command(words: list[str]) -> list[str]:
    from tempner.plan.outputs import OUTPUT_OF
    from tempner.plan.plan import RESULTS
    from tempner.study.loading import workflow_folder

    names = list(takewhile(lambda word: not word.startswith("-"), words))
    options = words[len(names) :]
    if names and os.sep not in names[0] and names[0] not in OUTPUT_OF:
        options = _with_study(options, names.pop(0))
    if not Path("slurm").exists():
        options = _with_shipped_profile(options, workflow_folder() / "slurm")
    targets = [str(RESULTS / name) if name in OUTPUT_OF else name for name in names]
    snakefile = str(workflow_folder() / "Snakefile")
    defaults = ["--quiet", "reason", "host", "--snakefile", snakefile]  # Later options win.
    return [sys.executable, "-m", "snakemake", *defaults, *targets, *options]


def _with_study(options: list[str], study: str) -> list[str]:
    """Snakemake reads only the last `--config`, so the study joins the user's."""
    options = _split_value(options, "--config")
    after = [index + 1 for index, word in enumerate(options) if word in ("--config", "-C")]
    if not after:
        return ["--config", f"study={study}", *options]
    return [*options[: after[-1]], f"study={study}", *options[after[-1] :]]


def _with_shipped_profile(options: list[str], profile: Path) -> list[str]:
    options = _split_value(options, "--profile")
    pairs = zip(["", *options], options, strict=False)
    return [str(profile) if pair == ("--profile", "slurm") else pair[1] for pair in pairs]


def _split_value(options: list[str], name: str) -> list[str]:
    return [p for o in options for p in (o.split("=", 1) if o.startswith(f"{name}=") else [o])]


def _wait_for(command: list[str]) -> int:
    with subprocess.Popen(command) as snakemake:
        while True:
            try:
                return snakemake.wait()
            except KeyboardInterrupt:
                continue  # It got the signal too, and needs time to cancel its jobs.


def _repeat_errors(results: Path, since: float) -> None:
    """A step's plain message would otherwise lie far up, among Snakemake's."""
    logs = [log for log in results.glob("*/logs/**/*.log") if log.stat().st_mtime >= since]
    lines = (line for log in logs for line in log.read_text("utf-8", "replace").splitlines())
    for error in sorted({line for line in lines if line.startswith("error: ")}):
        print(error, file=sys.stderr)
