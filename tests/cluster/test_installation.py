"""The wheel, the lock file and the conda environment."""

import ast
import csv
import json
import os
import re
import site
import sys
import tomllib
import venv
from datetime import date
from importlib.metadata import packages_distributions, requires
from itertools import chain
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.cluster.projects import CHECKOUT, LEARNING, shell, trained, write_study
from tests.streams import saved, tweets
from tools.lock import pins

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
LOCK = CHECKOUT / "requirements.lock"


def locked():
    lines = [line for line in LOCK.read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.]+", line) for line in lines)
    return dict(line.split("==") for line in lines)


def test_the_lock_file_is_within_the_projects_ranges():
    versions, extras = locked(), PROJECT["optional-dependencies"]
    for wanted in map(Requirement, chain(PROJECT["dependencies"], *extras.values())):
        assert versions[canonicalize_name(wanted.name)] in wanted.specifier, wanted


def test_the_conda_environment_holds_what_jobs_need_at_the_locked_versions():
    environment = yaml.safe_load((CHECKOUT / "envs/tempner.yaml").read_text())
    assert environment["channels"] == ["conda-forge"]
    pinned = dict(pin.split("==") for pin in environment["dependencies"][-1]["pip"])
    assert pinned.items() <= locked().items()
    assert pinned.keys() >= {pin.split("==")[0] for pin in pins(PROJECT["dependencies"])}


def test_every_library_that_the_package_imports_is_a_declared_dependency():
    extras = PROJECT["optional-dependencies"]
    needed = [*PROJECT["dependencies"], *extras["serve"], *extras["spacy"]]
    declared = {canonicalize_name(Requirement(text).name) for text in needed}
    imported = set()
    for file in (CHECKOUT / "tempner").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    providers = packages_distributions()
    libraries = imported - sys.stdlib_module_names - {"tempner"}
    assert "torch" in libraries
    assert not {m for m in libraries if declared.isdisjoint(map(canonicalize_name, providers[m]))}


def installed_wheel(tmp_path):
    shell(f"python -m build --no-isolation --outdir '{tmp_path}' '{CHECKOUT}'", tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    # The libraries are borrowed, to spare gigabytes. A path in a .pth file brings no .pth files
    # of its own, so the editable checkout stays out of reach.
    venv.create(tmp_path / "my work/venv")
    [packages] = tmp_path.glob("my work/venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = tmp_path / "my work/venv/bin/python"
    install = f"'{python}' -m pip install --no-index --constraint '{LOCK}'"
    shell(f"{install} --no-deps --ignore-installed {wheel}", tmp_path)
    shell(f"{install} {wheel}", tmp_path)  # Fails if a dependency is not the locked one.
    return python.parent, packages


def test_an_installed_wheel_runs_a_study_under_dvc_in_the_users_own_repository(tmp_path):
    scripts, packages = installed_wheel(tmp_path)
    for shipped in ("slurm/config.yaml", "envs/tempner.yaml", "config/studies/demo.yaml"):
        assert (packages / "tempner/workflow" / shipped).is_file()
    folder = tmp_path / "my work/my study"
    (folder / "labels").mkdir(parents=True)

    def typed(command, where=folder):
        path = os.pathsep.join([str(scripts), str(Path(sys.executable).parent), os.environ["PATH"]])
        return shell(command, where, PATH=path, SHELL="/bin/sh")

    saved(tweets(40)[-120:], folder / "labels/my.jsonl")
    (folder / ".gitignore").write_text("mine")
    typed("git init --quiet")
    typed("git config user.name test")
    typed("git config user.email test@localhost")
    typed("tempner init labels --name tiny --embedding characters --dvc")
    assert (folder / ".gitignore").read_text().startswith("mine\n")
    dated = {"name": "late", "start": date(2019, 1, 1), "end": date(2019, 12, 31)}
    write_study(folder, corpus={"paths": ["labels"]}, test_period=dated, **LEARNING)
    typed(f"dvc remote add --default team '{tmp_path / 'remote'}'")
    typed("dvc add labels")
    assert str(packages / "tempner/workflow") in typed("dvc repro")
    typed("git add --all")
    typed("git commit --quiet -m results")
    typed("dvc push")

    clone = folder.with_name("clone")
    typed("git clone --quiet . ../clone")
    typed("dvc pull", clone)
    for name in ("labels/my.jsonl", "results/table5.csv", "results/tables/table2.csv"):
        assert (clone / name).read_bytes() == (folder / name).read_bytes()
    assert '"probability"' in typed("tempner tag results/tiny/final labels/my.jsonl", clone)

    # Only `dvc exp show` needs the dates quoted.
    before, quoted = trained(folder), {key: str(value) for key, value in dated.items()}
    write_study(folder, corpus={"paths": ["labels"]}, test_period=quoted, **LEARNING)
    typed("dvc exp run --name two -S config/studies/tiny.yaml:seeds=2 report")
    assert before.items() < trained(folder).items()
    assert len(trained(folder)) == 2
    change = json.loads(typed("dvc metrics diff --json"))["results/metrics.json"]["characters.base"]
    mean = float((folder / "results/table5.csv").read_text().split(",")[-1])
    assert change["new"] == mean != change["old"]
    shown = csv.DictReader(typed("dvc exp show --csv").splitlines())
    [row] = (row for row in shown if row["Experiment"] == "two")
    assert (row["seeds"], float(row["characters.base"])) == ("2", mean)
    typed("dvc plots show")
    assert '"strategy": "base"' in (folder / "dvc_plots/index.html").read_text()


def test_transformers_is_asked_for_as_flair_does_so_that_old_pip_does_not_backtrack():
    def transformers_among(texts):
        [found] = [each for each in map(Requirement, texts) if each.name == "transformers"]
        upper = {Version(part.version) for part in found.specifier if part.operator == "<"}
        return found.extras, upper

    assert transformers_among(PROJECT["dependencies"]) == transformers_among(requires("flair"))
