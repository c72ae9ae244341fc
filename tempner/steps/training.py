"""One training job, from prepared inputs to a finished run folder."""

import csv
import logging
import platform
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import torch

from tempner import __version__
from tempner.analysis.scoring import Scores, score
from tempner.core.document import Document
from tempner.core.files import atomic_path, remove, write_json, write_text
from tempner.model.device import choose_device, dedicate_process, describe_device
from tempner.model.model import Model
from tempner.model.schedule import ScheduleRunner
from tempner.model.storage import save_model
from tempner.model.trainer import Epoch, epochs_since_best, uses_mixed_precision
from tempner.plan.fingerprints import describe
from tempner.plan.finished import METRICS, input_contents, predictions_name
from tempner.plan.plan import Job
from tempner.study.loading import workflow_folder
from tempner.study.phases import Train

log = logging.getLogger(__name__)


def train_run(job: Job, threads: int = 1) -> None:
    dedicate_process(threads)
    started, device, schedule = time.process_time(), choose_device(), job.schedule
    log.info(
        "%s with %s, seed %d, on %s", job.run.strategy, job.run.embedding, job.run.seed, device
    )
    runner = ScheduleRunner(job, device)
    inputs = input_contents(job)
    model, phases = runner.run()
    mixed = uses_mixed_precision(model, job.training)
    provenance = _provenance(device, threads) | {"precision": "bfloat16" if mixed else "float32"}
    validation = [p.validation for p in schedule.phases if isinstance(p, Train)][-1]
    seen = runner.seen(len(schedule.phases))
    with atomic_path(job.run.folder) as scratch:

        def evaluate(part: str, name: str) -> Scores:
            return _evaluate(model, runner.splits.part(part), scratch / name)

        for part in schedule.also_scored_on:
            evaluate(part, predictions_name(part))
        validation_f1 = evaluate(validation, predictions_name("validation"))["f1"]
        scores = evaluate(schedule.test, predictions_name())
        _write_history(scratch / "history.csv", phases, first=len(job.parents) + 1)
        about = {
            "strategy": job.run.strategy,
            "seed": job.run.seed,
            "schedule": describe(schedule),
            "training": job.training.model_dump(),
            "provenance": provenance,
        }
        save_model(model, scratch, about)
        metrics = {
            **scores,
            "validation_f1": validation_f1,
            "epochs": sum(map(len, phases)),
            "best_epoch": len(phases[-1]) - epochs_since_best(phases[-1]),
            "train_documents": len(seen),
            "train_tokens": sum(len(document.tokens) for document in seen),
            "seconds": round(time.process_time() - started, 1),
            "inputs": inputs,
            "provenance": provenance,
        }
        write_json(scratch / METRICS, metrics)
    remove(job.checkpoints)
    log.info("finished with validation F1 %.2f", validation_f1)


def _evaluate(model: Model, documents: Sequence[Document], predictions: Path) -> Scores:
    predicted = model.predict([document.tokens for document in documents])
    sentences = (
        "".join(" ".join(row) + "\n" for row in zip(d.tokens, d.tags, tags, strict=True))
        for d, tags in zip(documents, predicted, strict=True)
    )
    write_text(predictions, "".join(f"{sentence}\n" for sentence in sentences))
    # Both sides are well-formed IOB2, on which strict scoring is conlleval's.
    return score([document.tags for document in documents], predicted, strict=True)


def _write_history(path: Path, phases: Sequence[Sequence[Epoch]], first: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["phase", "epoch", *Epoch._fields])
        for phase, epochs in enumerate(phases, first):
            for number, epoch in enumerate(epochs, 1):
                table.writerow([phase, number, *(f"{value:.6g}" for value in epoch)])


def _provenance(device: torch.device, threads: int) -> dict[str, object]:
    return {
        "tempner": __version__,
        "commit": _commit(),
        "python": platform.python_version(),
        "torch": str(torch.__version__),
        "device": describe_device(device),
        "threads": threads,
    }


def _commit() -> str | None:
    """Of tempner's own checkout; an installed wheel has none."""
    if not (workflow_folder() / ".git").exists():
        return None
    command = ["git", "-C", str(workflow_folder()), "describe", "--always", "--dirty"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
