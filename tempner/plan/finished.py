"""The files of a finished run, and the check that its inputs are still what it read."""

from functools import cache
from pathlib import Path
from typing import Any

from tempner.core.errors import TempnerError
from tempner.core.files import read_json
from tempner.core.manifests import MANIFEST, read_manifest
from tempner.plan.plan import Job, Plan, Run
from tempner.splits.splitter import TEST

METRICS = "metrics.json"
RUN_FILES = ("model.safetensors", "model.json", "test.conll", "history.csv", METRICS)


def predictions_name(part: str = TEST) -> str:
    """`token gold predicted` lines for a part, in its order, a blank line after each document."""
    return f"{part}.conll"


def is_finished(folder: Path) -> bool:
    return all((folder / name).is_file() for name in RUN_FILES)


def input_contents(job: Job) -> dict[str, str]:
    """The content digest of each input. Feature caches follow from these, and may be absent."""
    return {folder.name: _content(folder) for folder in job.inputs if folder != job.features}


def _content(folder: Path) -> str:
    return _read_content(folder.resolve(), (folder / MANIFEST).stat().st_mtime_ns)


@cache
def _read_content(folder: Path, _version: int) -> str:
    return str(read_manifest(folder)["content"])


def read_metrics(plan: Plan, run: Run) -> dict[str, Any]:
    """A run's `metrics.json`. A missing run is an error, so no mean ever drops a seed."""
    if not is_finished(run.folder):
        raise TempnerError(
            f"seed {run.seed} of {run.strategy} with {run.embedding} is not finished",
            where=run.folder,
            remedy="Run the study again to train it.",
        )
    metrics = read_json(run.folder / METRICS)
    for name, content in input_contents(plan.jobs[run.folder]).items():
        if metrics["inputs"].get(name) != content:
            raise TempnerError(
                f"was trained on other content than {name} now holds",
                where=run.folder,
                remedy="Restore that input, or delete this folder to train the run again.",
            )
    return metrics
