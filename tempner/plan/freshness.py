"""Whether an output on disk is what the present plan would build. File times have no say.

Each rule leaves a stamp of what it was told and what it wrote. An output is current only if both
still hold, so neither a setting changed back nor a file from git can pass for a result.
"""

import atexit
import dataclasses
import uuid
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from tempner import __version__
from tempner.core.files import digest, files_under, hash_file, write_text
from tempner.plan.outputs import Output
from tempner.plan.plan import Plan

_LARGE = 10_000_000


def write_stamp(output: Output) -> None:
    write_text(_stamp_file(output), f"{_told(output)} {content_of(output.files[0])}")


def is_current(plan: Plan, output: Output) -> bool:
    """For all of an output's files, the first stands."""
    scored = all(plan.is_scored(folder) for folder in {run.folder for run in output.sources.runs})
    return scored and was_built_here(output) and _stamp(output)[:1] == [_told(output)]


def was_built_here(output: Output) -> bool:
    """Under any settings, and not replaced since."""
    return output.files[0].exists() and _stamp(output)[1:] == [content_of(output.files[0])]


def content_of(path: Path) -> str:
    """Of a file or folder. Weights count by size, as the `model.json` beside them is unique."""
    sizes = {file: file.stat().st_size for file in files_under(path)}
    return digest(
        {
            f.relative_to(path).as_posix(): n if n > _LARGE else hash_file(f)
            for f, n in sizes.items()
        }
    )


@cache
def newer_than_all() -> str:
    """A file for Snakemake, which goes by times alone. It lasts as long as this process.

    It lies in Snakemake's own folder, since a cluster's nodes wait to see a job's inputs.
    """
    file = Path(".snakemake") / f"tempner-outdated-{uuid.uuid4().hex[:8]}"
    file.parent.mkdir(exist_ok=True)
    file.touch()
    atexit.register(file.absolute().unlink, missing_ok=True)
    return str(file)


def _stamp_file(output: Output) -> Path:
    return output.root / ".stamps" / output.name


def _stamp(output: Output) -> list[str]:
    file = _stamp_file(output)
    return file.read_text(encoding="utf-8").split() if file.is_file() else []


def _told(output: Output) -> str:
    return digest([__version__, _plain(output)])


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if dataclasses.is_dataclass(value):
        # What a run trains on is in its folder's name, and spelling it out is slow.
        fields = (f.name for f in dataclasses.fields(value) if f.name != "training")
        return [_plain(getattr(value, name)) for name in fields]
    if isinstance(value, Mapping):
        return {key: _plain(own) for key, own in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    return value.as_posix() if isinstance(value, Path) else value
