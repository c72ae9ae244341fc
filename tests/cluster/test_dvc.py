"""Real DVC, from a fresh clone to a colleague's, through a folder remote and an S3 server."""

import json
import re

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.cluster.projects import LEARNING, copy_project, shell, trained, write_study

VECTORS = {"name": "vectors", "vectors": {"generated": {"dimensions": 4, "documents": 200}}}
FLAIR = VECTORS | {"name": "flair", "flair": {"generated": {"dimensions": 4, "documents": 40}}}
COMMIT = "git -c user.name=test -c user.email=test@localhost commit --quiet -m results"


@pytest.fixture
def s3_endpoint(caplog):
    caplog.set_level("WARNING", logger="werkzeug")
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    boto3.client("s3", endpoint_url=endpoint).create_bucket(Bucket="team")
    yield endpoint
    server.stop()


def commit(folder):
    shell("git add --all", folder)
    shell(COMMIT, folder)


def clone(origin, name, remote):
    shell(f"git clone --quiet . ../{name}", origin)
    shell(f"dvc pull {remote} --with-deps train", origin.with_name(name))
    return origin.with_name(name)


def stored(folder):
    names = ("corpus", "data", "embeddings", "runs")
    files = (file for name in names for file in (folder / "results/tiny" / name).rglob("*"))
    return {file.relative_to(folder): file.read_bytes() for file in files if file.is_file()}


@pytest.mark.slow
def test_a_study_is_versioned_shared_and_continued_elsewhere(tmp_path, s3_endpoint):
    origin = copy_project(tmp_path / "origin")
    write_study(origin, embeddings=[FLAIR], **LEARNING)
    shell("git init --quiet", origin)
    commit(origin)

    # With no remote. A second time, nothing runs.
    (origin / "data/my.jsonl").write_text("{}")
    shell("dvc add data/my.jsonl", origin)
    shell("dvc repro train", origin)
    [first] = trained(origin)
    assert "Running stage" not in shell("dvc repro train", origin)

    shell(f"dvc remote add --default folder {tmp_path / 'remote'}", origin)
    shell("dvc remote add bucket s3://team/tempner", origin)
    shell(f"dvc remote modify bucket endpointurl {s3_endpoint}", origin)
    shell("dvc push", origin)
    shell("dvc push --remote bucket", origin)
    commit(origin)
    through_s3, colleague = clone(origin, "s3", "--remote bucket"), clone(origin, "folder", "")
    assert (colleague / "data/my.jsonl").is_file()
    assert stored(through_s3) == stored(colleague) == stored(origin)

    # What was pulled stands alone: nothing is left of the first copy or of its feature cache.
    origin.rename(tmp_path / "gone")
    assert "Running stage" not in shell("dvc repro train", colleague)
    wanted = set(re.findall(r"^(\w+) +\d+$", shell("snakemake -n", colleague), re.MULTILINE))
    assert "write_table" in wanted
    assert not wanted & {"train_run", "cache_features", "store_embedding", "read_corpus"}
    run = through_s3 / "results/tiny/runs" / first
    documents = (run / "test.conll").read_text().strip().split("\n\n")
    words = [[row.split()[0] for row in document.splitlines()] for document in documents]
    (through_s3 / "text.txt").write_text("".join(" ".join(line) + "\n" for line in words))
    output = shell(f"tempner tag {run} text.txt", through_s3)
    tagged = [json.loads(line) for line in output.splitlines() if not line.startswith("note:")]
    assert len(tagged) == len(words)
    assert any(row["entities"] for row in tagged)

    # A changed setting retrains what it affects, on the data and embeddings that were pulled.
    pulled, prepared = trained(colleague), (colleague / "results/tiny/data").stat().st_mtime_ns
    training = LEARNING["training"] | {"max_epochs": 1}
    write_study(colleague, embeddings=[FLAIR], network=LEARNING["network"], training=training)
    for log in colleague.glob(".snakemake/log/*"):
        log.unlink()
    shell("dvc repro train", colleague)
    output = "".join(log.read_text() for log in colleague.glob(".snakemake/log/*"))
    assert pulled.items() < trained(colleague).items()
    assert len(trained(colleague)) == 2
    assert "Rule: cache_features" in output
    assert "Rule: store_embedding" not in output
    assert (colleague / "results/tiny/data").stat().st_mtime_ns == prepared
    assert "1 superseded" in shell("tempner prune", colleague)
