"""From dated annotations to tables, figures, a report and a model: see docs/architecture.md."""

from snakemake.utils import min_version

min_version("9.20")


include: "rules/common.smk"
include: "rules/corpus.smk"
include: "rules/embeddings.smk"
include: "rules/train.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"
