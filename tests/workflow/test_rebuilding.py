"""The real Snakefile: what it builds, what it leaves alone, and how it refuses."""

import csv
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tempner.study.loading import workflow_folder
from tests import tiny

STUDY = tiny.SETTINGS | {"train_periods": [2017, 2018], "experiments": ["base"]}


def write_study(name="tiny", **changes):
    Path("config/studies").mkdir(parents=True, exist_ok=True)
    Path(f"config/studies/{name}.yaml").write_text(yaml.safe_dump(STUDY | changes))


def snakemake(study="tiny"):
    command = [sys.executable, "-m", "snakemake", "-s", workflow_folder() / "Snakefile"]
    command += ["results/table5.csv", "--config", f"study={study}"]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def build(study="tiny"):
    """Table 5, and the runs that were trained for it."""

    def finished():
        return {
            (f.parent, f.stat().st_mtime_ns)
            for f in Path().glob("results/*/runs/*/*/*/metrics.json")
        }

    before, done = finished(), snakemake(study)
    assert done.returncode == 0, done.stdout
    trained = sorted(f"{f.parts[3]}/{f.name.split('-')[0]}" for f, _ in finished() - before)
    return Path("results/table5.csv").read_text(), trained


def test_only_what_changed_is_trained_and_no_table_is_ever_stale():
    write_study()
    first, trained = build()
    assert trained == ["base/seed1"]
    (log,) = Path("results/tiny/logs").glob("train_run/base/*/*.log")
    assert re.findall(r"epoch (\d): loss [\d.]+, validation F1 [\d.]+", log.read_text()) == [
        "1",
        "2",
        "3",
    ]
    assert "Nothing to be done" in snakemake().stdout

    write_study(seeds=2)
    two_seeds, trained = build()
    assert trained == ["base/seed2"]
    runs = list(csv.DictReader(Path("results/tiny/runs.csv").read_text().splitlines()))
    scores = [tiny.metrics(Path("results/tiny") / run["folder"])["f1"] for run in runs]
    assert two_seeds == f"strategy,characters\nbase,{(scores[0] + scores[1]) / 2:.2f}\n" != first

    write_study(training=STUDY["training"] | {"max_epochs": 1})
    changed, trained = build()
    assert trained == ["base/seed1"]
    assert changed not in (first, two_seeds)

    write_study()
    assert build() == (first, [])

    write_study("other", split_seed=1)
    assert build("other")[0] != first
    assert build() == (first, [])


@pytest.fixture
def refusing_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/glove.zip"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("misspelt", "unknown setting 'seed'. Did you mean 'seeds'?"),
        ("empty period", "period '2011' holds no documents"),
        ("missing download", "save it as glove.zip in a folder that TEMPNER_MIRROR names"),
        ("corrupt download", "glove.zip: is damaged or cut off"),
        ("short row", "vectors.txt:2: 'b' has 1 numbers, not 2"),
    ],
)
def test_a_fault_gives_one_message_before_any_training(fault, message, refusing_url, monkeypatch):
    monkeypatch.setenv("TEMPNER_CACHE", "cache")
    monkeypatch.setenv("TEMPNER_MIRROR", ".")
    Path("vectors.txt").write_text("a 1 2\nb 3\n")
    if fault == "corrupt download":
        Path("glove.zip").write_bytes(b"PK\x03\x04 cut off")
    source = {"path": "vectors.txt"} if fault == "short row" else {"url": refusing_url}
    others = {"misspelt": {"seed": 2}, "empty period": {"train_periods": [2011, 2018]}}
    write_study(
        **others.get(fault, {"embeddings": ["characters", {"name": "v", "vectors": source}]})
    )
    done = snakemake()
    assert done.returncode != 0
    assert done.stdout.count(message) == 1, done.stdout
    assert "Traceback" not in done.stdout
    assert not Path("results/tiny/logs/train_run").exists()


def test_a_dry_run_writes_nothing_and_says_why_runs_will_train():
    def files():
        return {f: f.stat().st_mtime_ns for f in Path("results").rglob("*")}

    write_study()
    build()
    write_study(training=STUDY["training"] | {"max_epochs": 1})
    before = files()
    command = [Path(sys.executable).with_name("tempner"), "run", "tiny", "--dry-run"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "1 with characters, since the training.max_epochs changed: base" in printed
    assert files() == before
