"""A study as version 1.0.0 left it. Never regenerate it: add a folder for a new format."""

import shutil
from pathlib import Path

import pytest

from tempner.corpus.stored import load_corpus
from tempner.plan.plan import load_plan
from tempner.splits.splitter import TEST, Splits
from tempner.steps.tables import write_table


@pytest.fixture(autouse=True)
def _in_the_stored_study(tmp_path):
    shutil.copytree(Path(__file__).with_name("study1"), tmp_path, dirs_exist_ok=True)


def test_its_corpus_and_every_split_open_whole():
    [corpus], [data] = (Path("results/stored").glob(f"{kind}/*") for kind in ("corpus", "data"))
    documents, splits = load_corpus(corpus), Splits(data)
    assert len(documents) == 72
    assert len(splits.part(TEST)) == 9
    for name, part in splits.manifest["parts"].items():
        assert len(set(splits.part(name)) & set(documents)) == part["documents"]


def test_only_a_raised_version_makes_it_train_again(monkeypatch):
    for version in ("plan.RECIPE", "fingerprints.PREPARATION", "fingerprints.GENERATOR"):
        monkeypatch.setattr(f"tempner.plan.{version}_VERSION", 1)
    plan = load_plan()
    write_table(plan, "table5")
    assert (plan.root / "table5.csv").read_text() == "strategy,characters\nbase,16.00\n"
