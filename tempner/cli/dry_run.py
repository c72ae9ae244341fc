"""`tempner run --dry-run`"""

import os
import re
import subprocess
import sys

import typer

# As the messages of the rules that train and embed give it.
_ESTIMATE = re.compile(r"^Job \d+: (\w+) .*\(about (\d+) s\)$", re.MULTILINE)
_SMALL_STEP_SECONDS = 3


def print_dry_run(command: list[str]) -> None:
    done = subprocess.run(
        [*command, "--dry-run"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode:
        print(done.stdout, end="", file=sys.stderr)
        raise typer.Exit(done.returncode)
    total = re.search(r"^total +(\d+)$", done.stdout, re.MULTILINE)
    if not total:
        print(done.stdout.splitlines()[-1])  # Snakemake's word that there is nothing to do.
        return
    jobs, sized = int(total[1]), _ESTIMATE.findall(done.stdout)
    training = sum(verb == "Training" for verb, _ in sized)
    seconds = sum(int(each) for _, each in sized) + _SMALL_STEP_SECONDS * (jobs - len(sized))
    cores = min(os.cpu_count() or 1, max(training, 1))
    print(f"{jobs} jobs to run, {training} of them training.")
    shared = f", or {_roughly(seconds / cores)} on {cores} cores" if cores > 1 else ""
    print(f"Roughly {_roughly(seconds)} on one CPU core{shared}, not counting downloads.")


def _roughly(seconds: float) -> str:
    if seconds < 5400:
        return f"{max(1, round(seconds / 60))} min"
    return f"{round(seconds / 3600)} h"
