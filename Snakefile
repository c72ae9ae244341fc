# From dated annotations to tables, figures, a report and a model: see docs/architecture.md.

from snakemake.utils import min_version

min_version("9.20")


include: "rules/common.smk"
include: "rules/resources.smk"
include: "rules/corpus.smk"
include: "rules/embeddings.smk"
include: "rules/train.smk"
include: "rules/evaluate.smk"
include: "rules/ship.smk"
include: "rules/report.smk"


# Snakemake ignores a default target that an included file declares.
rule default:
    default_target: True
    input:
        rules.all.input,
    localrule: True
    message:
        "The study is up to date"
