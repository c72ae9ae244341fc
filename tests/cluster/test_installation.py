"""The wheel, the lock file and the conda environment."""

import ast
import re
import site
import sys
import tomllib
import venv
from importlib.metadata import packages_distributions

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.cluster.projects import CHECKOUT, shell, write_study
from tools.lock import pins

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
LOCK = CHECKOUT / "requirements.lock"


def locked():
    lines = [line for line in LOCK.read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.]+", line) for line in lines)
    return dict(line.split("==") for line in lines)


def test_the_lock_file_is_within_the_projects_ranges():
    versions, extras = locked(), PROJECT["optional-dependencies"]
    for wanted in map(Requirement, [*PROJECT["dependencies"], *extras["dvc"], *extras["dev"]]):
        assert versions[canonicalize_name(wanted.name)] in wanted.specifier, wanted


def test_the_conda_environment_holds_what_jobs_need_at_the_locked_versions():
    environment = yaml.safe_load((CHECKOUT / "envs/tempner.yaml").read_text())
    assert environment["channels"] == ["conda-forge"]
    pinned = dict(pin.split("==") for pin in environment["dependencies"][-1]["pip"])
    assert pinned.items() <= locked().items()
    assert pinned.keys() >= {pin.split("==")[0] for pin in pins(PROJECT["dependencies"])}


def test_every_library_that_the_package_imports_is_a_declared_dependency():
    declared = {canonicalize_name(Requirement(text).name) for text in PROJECT["dependencies"]}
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


def test_an_installed_wheel_runs_a_study_in_a_folder_with_a_space(tmp_path):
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

    folder = tmp_path / "my work/my study"
    write_study(folder)
    (folder / "config/config.yaml").unlink()
    output = shell(f"'{python.with_name('tempner')}' run tiny table5.csv", folder)
    assert str(packages / "tempner/workflow") in output
    assert "Table 5 of study tiny" in output
    assert (folder / "results/table5.csv").read_text().startswith("strategy,characters\nbase,")
    for shipped in ("slurm/config.yaml", "envs/tempner.yaml", "config/studies/demo.yaml"):
        assert (packages / "tempner/workflow" / shipped).is_file()
