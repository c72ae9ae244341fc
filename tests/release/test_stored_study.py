"""A study as version 1.0.0 left it. Never regenerate it: add a folder for a new format."""

import shutil
from pathlib import Path

import pytest

from tempner import Tagger
from tempner.corpus.stored import load_corpus
from tempner.plan.outputs import outputs_of
from tempner.plan.plan import load_plan
from tempner.splits.splitter import TEST
from tempner.splits.storage import Splits
from tempner.steps.corpus import prepare_splits, read_corpus
from tempner.steps.scoring import score_run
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


def table5():
    plan = load_plan()
    read_corpus(plan.source.corpus)
    prepare_splits(plan.source)
    write_table(outputs_of(plan)["table5"])
    return (plan.root / "table5.csv").read_text()


def test_it_trains_nothing_and_gives_the_same_table():
    plan = load_plan()
    assert plan.finished.keys() == plan.jobs.keys()
    assert all(map(plan.is_scored, plan.jobs))
    assert table5() == "strategy,characters\nbase,16.00\n"


def test_its_run_is_scored_again_without_training_and_moves_to_format_2():
    [folder] = load_plan().jobs
    weights, view = (folder / "model.safetensors").read_bytes(), (folder / "test.conll").read_text()
    before = table5()
    (folder / "test.conll").unlink()
    plan = load_plan()
    assert folder in plan.finished
    assert not plan.is_scored(folder)

    score_run(plan.scoring[folder], plan.jobs[folder].definition)
    assert (folder / "test.conll").read_text() == view
    assert (folder / "model.safetensors").read_bytes() == weights
    assert load_plan().finished[folder].metrics["format_version"] == 2
    assert table5() == before
    assert len(Tagger.load(folder).tag(["Some new text"])) == 1
