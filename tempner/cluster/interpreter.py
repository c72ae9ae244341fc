"""Snakemake puts the path of its Python into each job's shell command without quotes."""

import os
import shlex
import sys

from tempner.core.errors import TempnerError


def unquoted_python() -> str:
    """A path that needs none: below a folder like `My Projects`, that is the relative one."""
    for path in (sys.executable, os.path.relpath(sys.executable)):
        if not set(path) & set(" \t'\"()&;$"):
            return path
    raise TempnerError(
        f"Snakemake cannot start jobs with {shlex.quote(sys.executable)}",
        remedy="Create the virtual environment in this folder, or at a path without spaces.",
    )
