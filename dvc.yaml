# Each stage asks Snakemake for a target, so Snakemake alone decides which jobs run. Outputs
# persist, since their folders are named by all that decides them: see docs/cluster.md.
vars:
  - config/config.yaml
  - snakemake: env PATH="$PATH:.venv/bin" snakemake

stages:
  prepare:
    # A study of `characters` alone stores no embedding.
    cmd: mkdir -p results/${study}/embeddings && ${snakemake} prepare
    params: &settings
      - config/config.yaml:
      - config/embeddings.yaml:
      - config/studies/${study}.yaml:
    deps:
      - data
      - tempner
    outs:
      - results/${study}/corpus: {persist: true}
      - results/${study}/data: {persist: true}
      - results/${study}/embeddings: {persist: true}

  train:
    cmd: ${snakemake} train
    params: *settings
    deps:
      - data
      - results/${study}/data
      - results/${study}/embeddings
      - tempner
    outs:
      - results/${study}/runs: {persist: true}

  # The copies at the top of results/, which leaves results/<study>/*.csv to git.
  report:
    cmd: ${snakemake} all results/metrics.json results/runs.csv
    params: *settings
    deps:
      - data
      - results/${study}/runs
      - tempner
    outs:
      - results/report.html: {persist: true}
      - results/runs.csv: {persist: true}
      - results/table5.csv: {persist: true}
    metrics:
      - results/metrics.json: {persist: true}

plots:
  - test_f1:
      template: .dvc/plots/seeds.json
      title: Test F1 of each seed
      x: f1
      y:
        results/runs.csv: strategy
