# `snakemake --profile slurm`. Account, partition and GPUs are set in config/config.yaml.
executor: slurm
jobs: 100
local-cores: 2
# Each attempt doubles a job's memory and time, and resumes from its last finished epoch.
retries: 2
keep-going: true
latency-wait: 60
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5
