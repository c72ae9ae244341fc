"""Against the real Slurm of `make test-slurm`."""

import json
import os
import re
import time

import pytest

from tempner.cluster.sizing import training_size
from tempner.plan.plan import load_plan
from tests.cluster.projects import (
    LEARNING,
    copy_project,
    finish,
    shell,
    start,
    trained,
    write_study,
)

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif(
        "TEMPNER_TEST_CLUSTER" not in os.environ, reason="run it with `make test-slurm`"
    ),
]


def jobs_from(folder):
    """What Slurm knows of the jobs that were submitted from a folder, oldest first."""
    lines = shell("scontrol --oneliner show job", folder).splitlines()
    jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines]
    mine = [job for job in jobs if job.get("WorkDir") == str(folder)]
    return sorted(mine, key=lambda job: int(job["JobId"]))


def cancel_after_an_epoch(snakemake, folder):
    while not list(folder.glob("results/tiny/checkpoints/*/phase1.safetensors")):
        assert snakemake.poll() is None, snakemake.stdout.read()
        time.sleep(0.02)
    shell(f"scancel {jobs_from(folder)[-1]['JobId']}", folder)


def test_a_cancelled_job_resumes_with_more_and_gives_the_local_table(tmp_path, monkeypatch):
    cluster, local = copy_project(tmp_path / "cluster"), copy_project(tmp_path / "local")
    # Many epochs, so that the job is still training when it is cancelled.
    training = LEARNING["training"] | {"max_epochs": 40, "patience": 40}
    for folder in (cluster, local):
        write_study(folder, network=LEARNING["network"], training=training)
    snakemake = start("snakemake --profile slurm results/table5.csv", cluster)
    cancel_after_an_epoch(snakemake, cluster)
    finish(snakemake)
    shell("snakemake results/table5.csv", local)

    table = (cluster / "results/table5.csv").read_text()
    assert table == (local / "results/table5.csv").read_text()
    assert float(table.split(",")[-1]) > 0
    [run] = trained(cluster)
    for name in ("test.conll", "model.safetensors"):
        file = f"results/tiny/runs/{run}/{name}"
        assert (cluster / file).read_bytes() == (local / file).read_bytes()
    log = (cluster / f"results/tiny/logs/train_run/{run}.log").read_text()
    assert "resuming after epoch" in log

    # Nothing but training left the submitting host.
    cancelled, retry = jobs_from(cluster)
    assert (cancelled["JobState"], retry["JobState"]) == ("CANCELLED", "COMPLETED")
    monkeypatch.chdir(cluster)
    plan = load_plan()
    size = training_size(plan, *plan.jobs.values())
    for attempt, job in enumerate((cancelled, retry), 1):
        assert re.fullmatch(r"gres[:/]gpu[:=]1", job["TresPerJob"])
        assert job["MinMemoryNode"] == f"{size.memory_request(attempt, gpu=True)}M"
        assert job["TimeLimit"] == f"00:{size.minutes_request(attempt, 60)}:00"


def test_dvc_submits_embedding_and_training_with_the_clusters_settings(tmp_path):
    folder = copy_project(tmp_path)
    flair = {"name": "flair", "flair": {"generated": {"dimensions": 4, "documents": 40}}}
    write_study(folder, embeddings=[flair])
    compute = {"account": 1234, "partition": "short", "max_minutes": 5, "gres": "shard:1"}
    (folder / "config/config.yaml").write_text(json.dumps({"study": "tiny", "compute": compute}))
    shell("git init", folder)
    shell("dvc repro train", folder, SNAKEMAKE_PROFILE="slurm")

    assert len(trained(folder)) == 1
    jobs = jobs_from(folder)
    assert [job["Comment"].split("_wildcards")[0] for job in jobs] == [
        "rule_cache_features",
        "rule_train_run",
    ]
    for job in jobs:
        assert (job["Account"], job["Partition"], job["TimeLimit"]) == ("1234", "short", "00:05:00")
        assert re.fullmatch(r"gres[:/]shard[:=]1", job["TresPerNode"])
        assert "TresPerJob" not in job
