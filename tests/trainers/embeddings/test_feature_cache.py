import os
import re
from pathlib import Path

import numpy as np
import pytest
import torch

from tempner.core.files import read_json, write_json
from tempner.core.tags import tag_set
from tempner.corpus.stored import store_corpus
from tempner.steps.embeddings import cache_features, store_embedding
from tempner.trainers.bilstm.embeddings.encoders import WordEncoder
from tempner.trainers.bilstm.embeddings.feature_rows import FeatureRows
from tempner.trainers.bilstm.embeddings.features import Features, filled_in_bfloat16
from tempner.trainers.bilstm.embeddings.rows import Rows, write_rows
from tempner.trainers.bilstm.embeddings.sources import Encoder
from tempner.trainers.bilstm.model import Model, Pretrained
from tempner.trainers.bilstm.settings import Network
from tempner.trainers.bilstm.spec import ModelSpec
from tempner.trainers.bilstm.storage import load_model, save_model
from tests import tiny
from tests.trainers.embeddings.families import save_family

OLD = [("in", "the", "Zorvia"), ("hi",), ("gone", "later")]
NEW = [("Ana", "wins"), ("a", "b", "c")]


@pytest.fixture(autouse=True)
def asset(in_a_folder_of_its_own, monkeypatch):
    hardware(monkeypatch, bfloat16=False)
    store_embedding(Encoder(path=save_family(Path("bert"), "bert")), Path("asset"))


@pytest.fixture
def embedded(monkeypatch):
    """The sentences that reach the encoder."""
    sentences, forward = [], WordEncoder.forward
    monkeypatch.setattr(WordEncoder, "forward", lambda e, s: sentences.extend(s) or forward(e, s))
    return sentences


def hardware(monkeypatch, *, bfloat16):
    monkeypatch.setattr(
        "tempner.trainers.bilstm.embeddings.features.has_bfloat16", lambda _: bfloat16
    )


def cached(name, sentences, asset="asset"):
    store_corpus(Path(name), [tiny.document(" ".join(s)) for s in sentences], {})
    cache_features(Path(name), Path(asset), Path("features") / name, 1)
    return Path("features") / name


def features(cache=None, **options):
    return Features(Path("asset"), tiny.CPU, cache, **options)


def as_released(cache):
    manifest = read_json(cache / "manifest.json")
    del manifest["source"]["arithmetic"]
    write_json(cache / "manifest.json", manifest)
    return cache


def test_a_corpus_that_grows_embeds_only_its_new_sentences(embedded):
    first, second = as_released(cached("first", OLD[:1])), cached("second", OLD[1:])
    embedded.clear()
    grown = cached("grown", [NEW[0], *OLD[:2], *NEW])
    assert sorted(embedded) == sorted(NEW)
    assert Rows(grown).matrix.shape == (9, 16)
    expected = [features(first).of(OLD[:1]), features(second).of(OLD[1:2]), features().of(NEW)]
    assert torch.equal(features(grown).of(OLD[:2] + NEW), torch.cat(expected))


def test_the_log_shows_each_tenth_of_the_embedding(caplog):
    with caplog.at_level("INFO"):
        cached("long", [("word", str(number)) for number in range(30)])
    progress = [line for line in caplog.messages if line.startswith("embedded")]
    assert progress == [f"embedded {done} of 60 tokens" for done in range(6, 61, 6)]


def test_damaged_caches_and_those_of_other_weights_are_passed_over(embedded):
    store_embedding(Encoder(path=save_family(Path("roberta"), "roberta")), Path("other"))
    cached("of-other", OLD, "other")
    os.truncate(cached("cut", OLD) / "rows.bin", 10)
    Path("features/unfinished").mkdir()
    Path("features/note.txt").touch()
    embedded.clear()
    cached("whole", OLD)
    assert sorted(embedded) == sorted(OLD)


@pytest.mark.parametrize("limit", [40, 1 << 20], ids=["on disk", "in memory"])
def test_batches_join_cached_and_computed_rows(limit, monkeypatch):
    monkeypatch.setattr("tempner.trainers.bilstm.embeddings.feature_rows._BYTES_IN_MEMORY", limit)
    sentences = [NEW[1], OLD[2], NEW[0], OLD[0], NEW[1]]
    expected = torch.cat([features().of([sentence]) for sentence in sentences])
    rows = features(cached("old", OLD)).rows(sentences)
    tokens = np.array([[12, 0, 3], [4, 8, 5]])
    torch.testing.assert_close(torch.from_numpy(rows.at(tokens)), expected[tokens])
    torch.testing.assert_close(torch.cat(list(rows.split(5))), expected)
    assert [path.name for path in Path("features").iterdir()] == ["old"]


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs Linux's /proc")
def test_rows_that_were_read_do_not_stay_in_memory():
    def resident_megabytes():
        return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024

    write_rows(Path("large"), ((str(n), np.ones((1024, 512))) for n in range(64)), "<f2")
    rows = FeatureRows(Rows(Path("large")).matrix, None, np.arange(64 * 1024))
    before = resident_megabytes()
    assert all(chunk[-1, -1] == 1 for chunk in rows.split(1024))
    assert resident_megabytes() - before < 16


def test_a_study_keeps_the_arithmetic_that_it_began_with(monkeypatch):
    as_released(cached("first", OLD))
    hardware(monkeypatch, bfloat16=True)
    grown = cached("grown", OLD + NEW)
    assert not filled_in_bfloat16(grown)
    assert torch.equal(features(grown).of(NEW), features().of(NEW))
    Path("features").rename("aside")
    assert filled_in_bfloat16(cached("fresh", OLD))
    hardware(monkeypatch, bfloat16=False)
    assert filled_in_bfloat16(cached("partly", OLD + NEW))


@pytest.mark.parametrize("trained_in_bfloat16", [False, True])
def test_a_model_tags_in_the_arithmetic_that_it_was_trained_on(trained_in_bfloat16, monkeypatch):
    hardware(monkeypatch, bfloat16=trained_in_bfloat16)
    cache = cached("old", OLD)
    spec = ModelSpec(
        embedding="e",
        tags=tag_set(["LOC"]),
        network=Network(**tiny.NETWORK),
        characters=False,
        word_width=0,
        feature_width=16,
    )
    model = Model(spec, Pretrained({"encoder": Path("asset")}, tiny.CPU, cache=cache))
    save_model(model, Path("model"), {})

    def live():
        return load_model(Path("model"), tiny.CPU).pretrained.features.of(OLD)

    hardware(monkeypatch, bfloat16=True)
    assert torch.equal(live(), features(cache).of(OLD))
    assert torch.equal(live(), features().of(OLD)) != trained_in_bfloat16
    hardware(monkeypatch, bfloat16=False)
    assert torch.equal(live(), features().of(OLD))
