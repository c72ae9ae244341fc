"""Locks that the kernel releases when their process dies, which Snakemake's lock files are not."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.core.files import digest

_OURS = Path(".snakemake/tempner-locks")
_SNAKEMAKES = Path(".snakemake/locks")
_WORKFLOW = "workflow"


def _open(name: str) -> int:
    _OURS.mkdir(parents=True, exist_ok=True)
    return os.open(_OURS / name, os.O_RDWR | os.O_CREAT, 0o666)


def join_folder() -> None:
    """Mark the folder as in use until this process ends, and clear a killed Snakemake's locks.

    On a file system that has no locks, Snakemake's own message and `--unlock` remain.
    """
    lock = _open(_WORKFLOW)
    with suppress(OSError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        stale = list(_SNAKEMAKES.glob("*.lock"))
        for file in stale:
            file.unlink()
        if stale:
            print(
                "The last run here was killed; going on from where it stopped. If it used Slurm, "
                "`squeue --me` shows any jobs that it left, and `scancel` ends them.",
                file=sys.stderr,
            )
    with suppress(OSError):
        fcntl.flock(lock, fcntl.LOCK_SH)


@contextmanager
def idle_folder() -> Iterator[None]:
    """Refuse while a workflow runs here, and keep one from starting."""
    with os.fdopen(_open(_WORKFLOW)) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TempnerError(
                "a study is running in this folder", remedy="Try again when it has ended."
            ) from None
        yield


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Wait for a job that outlived a killed Snakemake, rather than share its checkpoints."""
    with os.fdopen(_open(digest(folder.as_posix()))) as lock:
        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
