"""A user's copy of the project with a tiny study, and the commands that they type in it."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

CHECKOUT = Path(__file__).resolve().parents[2]
TINY = {
    "corpus": {"generate": {"documents_per_year": 40}},
    "train_periods": [2017, 2018],
    "test_period": 2019,
    "embeddings": ["characters"],
    "experiments": ["base"],
    "seeds": 1,
    "network": {"char_embedding": 4, "char_hidden": 4, "word_hidden": 8},
    "training": {"max_epochs": 2, "learning_rate": 0.05},
}
# Enough training that the F1 is above 0, and so tells runs apart.
LEARNING = {
    "network": {"char_embedding": 8, "char_hidden": 8, "word_hidden": 16, "dropout": 0.1},
    "training": {"max_epochs": 10, "patience": 10, "learning_rate": 0.05, "batch_size": 8},
}
_PROJECT = [
    *(".dvc/.gitignore", ".dvc/config", ".dvc/plots", ".dvcignore", ".gitignore", "dvc.yaml"),
    *("Snakefile", "config/embeddings.yaml", "data/README.md", "envs", "profiles", "rules"),
    *("slurm", "tempner", "workflow_scripts"),
]


def write_study(folder, **changes):
    (folder / "config/studies").mkdir(parents=True, exist_ok=True)
    (folder / "config/studies/tiny.yaml").write_text(yaml.safe_dump(TINY | changes))
    (folder / "config/config.yaml").write_text("study: tiny\n")


def copy_project(folder, names=_PROJECT):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, folder / name)
        else:
            shutil.copy(CHECKOUT / name, folder / name)
    return folder


def start(command, folder, **variables):
    """As typed in a shell with the virtual environment active."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.Popen(
        shlex.split(command),
        cwd=folder,
        env=os.environ | {"PATH": path} | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(process):
    try:
        output = process.communicate(timeout=900)[0]
    finally:
        process.kill()
    assert process.returncode == 0, output
    return output


def shell(command, folder, **variables):
    return finish(start(command, folder, **variables))


def trained(folder):
    """When each run was written, by `strategy/embedding/seedN-digest`."""
    runs = folder / "results/tiny/runs"
    weights = runs.glob("*/*/seed*/model.safetensors")
    return {file.parent.relative_to(runs).as_posix(): file.stat().st_mtime_ns for file in weights}
