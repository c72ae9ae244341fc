# One job per (strategy, embedding, seed).


rule train:
    input:
        [folder / METRICS for folder in PLAN.jobs],
    localrule: True


rule train_run:
    input:
        training_inputs,
    output:
        [ROOT / "runs" / "{strategy}" / "{embedding}" / "{run}" / name for name in RUN_FILES],
    log:
        LOGS / "train_run" / "{strategy}" / "{embedding}" / "{run}.log",
    benchmark:
        ROOT / "benchmarks" / "train_run" / "{strategy}" / "{embedding}" / "{run}.tsv"
    conda:
        "../envs/tempner.yaml"
    threads: 1
    resources:
        **TRAINING_RESOURCES,
    params:
        job=job_of,
    message:
        "Training {wildcards.strategy} with {wildcards.embedding}, {wildcards.run} (about {resources.likely_seconds} s)"
    script:
        "../workflow_scripts/train_run.py"
