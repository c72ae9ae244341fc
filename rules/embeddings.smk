# Pretrained vectors and models, stored once per study, and frozen features, once per corpus.


rule store_embedding:
    """Local, since a cluster's nodes are often offline."""
    output:
        manifest(ROOT / "embeddings" / "{asset}"),
    log:
        LOGS / "store_embedding" / "{asset}.log",
    localrule: True
    conda:
        "../envs/tempner.yaml"
    params:
        source=lambda wildcards: PLAN.assets[asset_of(wildcards)],
        folder=asset_of,
    script:
        "../workflow_scripts/store_embedding.py"


rule cache_features:
    """First among ready jobs. Left until last, it would run alone while the other cores wait."""
    input:
        feature_inputs,
    output:
        manifest(ROOT / "features" / "{cache}"),
    log:
        LOGS / "cache_features" / "{cache}.log",
    benchmark:
        ROOT / "benchmarks" / "cache_features" / "{cache}.tsv"
    priority: 1
    conda:
        "../envs/tempner.yaml"
    threads: 1
    resources:
        **EMBEDDING_RESOURCES,
    params:
        corpus=PLAN.corpus,
        model=lambda wildcards: PLAN.features[features_of(wildcards)],
        folder=features_of,
    message:
        "Embedding the corpus into {wildcards.cache} (about {resources.likely_seconds} s)"
    script:
        "../workflow_scripts/cache_features.py"
