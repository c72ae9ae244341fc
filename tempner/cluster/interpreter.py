"""What it takes for Snakemake's Python to start a job's."""

import copyreg
import os
import shlex
import sys
from pathlib import Path

from tempner.core.errors import TempnerError


def unquoted_python() -> str:
    """Snakemake does not quote it. Below a folder like `My Projects`, it is the relative path."""
    for path in (sys.executable, os.path.relpath(sys.executable)):
        if not set(path) & set(" \t'\"()&;$"):
            return path
    raise TempnerError(
        f"Snakemake cannot start jobs with {shlex.quote(sys.executable)}",
        remedy="Create the virtual environment in this folder, or at a path without spaces.",
    )


def pickle_paths_portably() -> None:
    """Python 3.13 pickles a path under a module that the 3.11 of a conda environment lacks."""
    copyreg.pickle(type(Path()), lambda path: (as_path, (str(path),)))


def as_path(text: str) -> Path:
    return Path(text)
