# The plan of the selected study, and helpers for the rules. Nothing here imports torch.

import sys

from snakemake.exceptions import WorkflowError

from tempner.core.errors import plain_errors
from tempner.core.files import write_if_changed
from tempner.core.manifests import MANIFEST
from tempner.cluster.interpreter import unquoted_python
from tempner.cluster.locks import join_folder
from tempner.plan.finished import METRICS, RUN_FILES, is_finished
from tempner.plan.plan import PLAN_JSON, RESULTS, SELECTION_FILE, load_plan

with plain_errors():
    PLAN = load_plan(config)
    sys.executable = unquoted_python()

ROOT = PLAN.root
LOGS = ROOT / "logs"
# Rewritten only when it changes. Tables depend on it, so a setting that is changed back to one
# whose runs exist still rebuilds them.
PLAN_FILE = ROOT / PLAN_JSON

if workflow.is_main_process:
    join_folder()
    write_if_changed(PLAN_FILE, PLAN.to_json())
    write_if_changed(SELECTION_FILE, f"{PLAN.name}\n")


def manifest(folder):
    return folder / MANIFEST


def results_of(runs):
    """What a table or figure of these runs depends on."""
    folders = dict.fromkeys(run.folder for run in runs)
    return [PLAN_FILE, manifest(PLAN.data), *(folder / METRICS for folder in folders)]


def job_of(wildcards):
    folder = ROOT / "runs" / wildcards.strategy / wildcards.embedding / wildcards.run
    if folder not in PLAN.jobs:
        raise WorkflowError(f"{folder} is no run of the study's current settings.")
    return PLAN.jobs[folder]


def asset_of(wildcards):
    return ROOT / "embeddings" / wildcards.asset


def features_of(wildcards):
    return ROOT / "features" / wildcards.cache


def digest_named(files, finished):
    """Inputs whose names say what they hold, so that their age never matters.

    Rebuilding a missing one for a new job must not redo the jobs that are finished.
    """
    return [ancient(str(file)) for file in files if file.exists() or not finished]


def feature_inputs(wildcards):
    cache = features_of(wildcards)
    files = [manifest(PLAN.corpus), manifest(PLAN.features[cache])]
    return digest_named(files, manifest(cache).exists())


def training_inputs(wildcards):
    job = job_of(wildcards)
    files = [*map(manifest, job.inputs), *(parent / METRICS for parent in job.parents)]
    # A bad download or vector file stops the study before any training starts.
    files += [manifest(folder) for folder in PLAN.outside_assets if folder not in job.inputs]
    return digest_named(files, is_finished(job.run.folder))
