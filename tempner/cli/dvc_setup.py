"""`tempner init --dvc`: DVC in the user's own repository. Nothing of theirs is overwritten."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.core.extras import needs_extra
from tempner.core.files import write_text

_PIPELINE, _PLOT = Path("dvc.yaml"), Path(".dvc/plots/seeds.json")
_CHECKOUTS_INPUTS = "      - data\n      - tempner\n"
_IGNORED = ("/.snakemake/", "/dvc_plots/", "/results/")


def check_dvc() -> None:
    with needs_extra("dvc", "--dvc"):
        if not find_spec("dvc"):
            raise ImportError(name="dvc")
    if not any((folder / ".git").exists() for folder in (Path.cwd(), *Path.cwd().parents)):
        raise TempnerError("--dvc needs a git repository", remedy="Run `git init` first.")


def set_up_dvc(inputs: Sequence[Path]) -> Iterator[str]:
    """Yields what it did. The stages depend on `inputs`."""
    from tempner.study.loading import workflow_folder

    shipped = workflow_folder()
    if not Path(".dvc").is_dir():
        _dvc("init", *([] if Path(".git").exists() else ["--subdir"]))
        _dvc("config", "core.analytics", "false")
        _dvc("config", "core.check_update", "false")
        yield "Set up DVC, with its analytics and update checks off."
    _add_lines(Path(".gitignore"), _IGNORED)
    _add_lines(Path(".dvcignore"), (shipped / ".dvcignore").read_text().split())
    if _PIPELINE.exists():
        yield f"Kept your {_PIPELINE}. tempner's stages are in {shipped / _PIPELINE}."
        return
    # DVC would fill in a name like ${this}.
    names = (json.dumps(p.as_posix().replace("${", r"\${"), ensure_ascii=False) for p in inputs)
    own = "".join(f"      - {name}\n" for name in dict.fromkeys(names))
    write_text(_PIPELINE, (shipped / _PIPELINE).read_text().replace(_CHECKOUTS_INPUTS, own))
    if not _PLOT.exists():
        write_text(_PLOT, (shipped / _PLOT).read_text())
    yield f"Wrote {_PIPELINE}. `dvc repro` runs the study, and `dvc add` versions your corpus."


def _dvc(*arguments: str) -> None:
    command, quiet = [sys.executable, "-m", "dvc", *arguments], {"DVC_NO_ANALYTICS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | quiet)
    if done.returncode:
        raise TempnerError(f"`dvc {' '.join(arguments)}` failed: {done.stderr.strip()}")


def _add_lines(file: Path, lines: Sequence[str]) -> None:
    present = file.read_bytes() if file.exists() else b""
    if missing := [line for line in lines if line.encode() not in present.splitlines()]:
        with file.open("a") as opened:
            opened.write("\n" * (present[-1:] not in b"\n") + "\n".join(missing) + "\n")
