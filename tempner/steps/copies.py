"""The selected study's files, repeated at the top of `results/`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from tempner.core.files import atomic_path
from tempner.plan.outputs import FILES, OUTPUT_OF, outputs_of
from tempner.plan.plan import RESULTS, Plan


def copy_output(source: Path, target: Path) -> None:
    with atomic_path(target) as scratch:
        if source.is_dir():
            shutil.copytree(source, scratch, ignore=shutil.ignore_patterns(".snakemake*"))
        else:
            shutil.copyfile(source, scratch)


def collect_files(files: Sequence[Path], folder: Path) -> None:
    with atomic_path(folder) as scratch:
        scratch.mkdir()
        for file in files:
            shutil.copyfile(file, scratch / file.name)


def remove_foreign_copies(plan: Plan) -> None:
    """A copy of a file that this study lacks can only be another study's, or an earlier one."""
    for name in OUTPUT_OF.keys() - {file for own in outputs_of(plan) for file in FILES[own]}:
        if (RESULTS / name).is_file():
            (RESULTS / name).unlink()
