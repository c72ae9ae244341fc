"""Every name that a user's script or study file may hold. Add to the list, and never remove."""

from pathlib import Path
from typing import get_args

import pytest
import typer
import yaml
from pydantic import BaseModel

import tempner
from tempner.cli import app
from tempner.cluster.compute import Compute
from tempner.corpus.detection import CORPUS_FORMATS, FILE_FORMATS
from tempner.plan.outputs import OUTPUT_OF
from tempner.study.experiments import EXPERIMENTS
from tempner.study.loading import read_yaml, study_files, workflow_folder
from tempner.study.schema import Study


def settings(kind, prefix=""):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield prefix + name
            yield from settings(field.annotation, f"{prefix}{name}.")
    for inner in get_args(kind):
        yield from settings(inner, prefix)


def interface():
    commands = typer.main.get_command(app).commands
    return {
        "python": [name for name in tempner.__all__ if hasattr(tempner, name)],
        **{
            f"tempner {name}": [
                flag for p in command.params for flag in p.opts + p.secondary_opts if flag[0] == "-"
            ]
            for name, command in commands.items()
        },
        "settings": [*settings(Study), *settings(Compute, "compute.")],
        "experiments": list(EXPERIMENTS),
        "formats": [*FILE_FORMATS, *CORPUS_FORMATS],
        "studies": list(study_files()),
        "embeddings": list(read_yaml(workflow_folder() / "config/embeddings.yaml")),
        "targets": list(OUTPUT_OF),
    }


RELEASED = yaml.safe_load(Path(__file__).with_name("interface.yaml").read_text())


@pytest.mark.parametrize("kind", RELEASED)
def test_released_names_still_exist(kind):
    assert set(RELEASED[kind]) <= set(interface()[kind])
