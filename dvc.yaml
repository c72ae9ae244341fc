# Each stage asks Snakemake for a target, so Snakemake alone decides which jobs run. Outputs
# persist, since their folders are named by all that decides them. Commands go through sh, since
# DVC would give them to the login shell.
vars:
  - config/config.yaml
  - run: sh -c 'PATH="$PATH:.venv/bin" exec tempner run "$@"' sh

# Stages depend on the study's file and not on its values, of which DVC cannot hash a date.
params:
  - config/config.yaml
  - config/studies/${study}.yaml

stages:
  prepare:
    cmd:
      # A study of `characters` alone stores no embedding.
      - mkdir -p 'results/${study}/embeddings'
      - ${run} '${study}' prepare
    deps:
      - config
      - data
      - tempner
    outs:
      - results/${study}/corpus: {persist: true}
      - results/${study}/data: {persist: true}
      - results/${study}/embeddings: {persist: true}

  train:
    cmd: ${run} '${study}' train
    deps:
      - config
      - data
      - tempner
      - results/${study}/data
      - results/${study}/embeddings
    outs:
      - results/${study}/runs: {persist: true}

  # The copies at the top of results/, which leaves results/<study>/*.csv to git.
  report:
    cmd: ${run} '${study}' all metrics.json runs.csv results/tables
    deps:
      - config
      - data
      - tempner
      - results/${study}/runs
    outs:
      - results/report.html: {persist: true}
      - results/runs.csv: {persist: true}
      - results/table5.csv: {persist: true}
      - results/tables: {persist: true}
    metrics:
      - results/metrics.json: {persist: true}

  ship:
    cmd: ${run} '${study}' ship
    deps:
      - config
      - data
      - tempner
      - results/${study}/runs
    outs:
      - results/${study}/final: {persist: true}
      - results/${study}/refits: {persist: true}

plots:
  - test_f1:
      template: .dvc/plots/seeds.json
      title: Test F1 of each seed
      x: f1
      y:
        results/runs.csv: strategy
