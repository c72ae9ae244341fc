# From predictions to tables, statistics and the model to deploy: see docs/outputs.md.


include: "outputs.smk"


rule write_table:
    input:
        lambda wildcards: inputs_of(wildcards.table),
    output:
        report(
            ROOT / "{table}.csv",
            category=f"Tables{SYNTHETIC}",
            labels={"table": "{table}"},
        ),
        ROOT / "{table}.md",
        ROOT / "{table}.tex",
    log:
        LOGS / "write_table/{table}.log",
    wildcard_constraints:
        table=one_of(outputs.TABLES),
    localrule: True
    conda:
        "../envs/tempner.yaml"
    params:
        output=lambda wildcards: OUTPUTS[wildcards.table],
    message:
        "Writing {output[0]}"
    script:
        "../workflow_scripts/write_table.py"


rule write_analysis:
    input:
        lambda wildcards: inputs_of(wildcards.analysis),
    output:
        report(
            ROOT / "{analysis}.csv",
            category=f"Analyses{SYNTHETIC}",
            labels={"analysis": "{analysis}"},
        ),
        ROOT / "{analysis}.tex",
    log:
        LOGS / "write_analysis/{analysis}.log",
    wildcard_constraints:
        analysis=one_of(outputs.ANALYSES),
    localrule: True
    conda:
        "../envs/tempner.yaml"
    params:
        output=lambda wildcards: OUTPUTS[wildcards.analysis],
    message:
        "Writing {output[0]}"
    script:
        "../workflow_scripts/write_table.py"


rule summarise_metrics:
    input:
        lambda _: inputs_of(outputs.SUMMARY),
    output:
        ROOT / outputs.SUMMARY,
    log:
        LOGS / "summarise_metrics.log",
    localrule: True
    conda:
        "../envs/tempner.yaml"
    params:
        output=lambda _: OUTPUTS[outputs.SUMMARY],
    message:
        "Writing {output}"
    script:
        "../workflow_scripts/summarise_metrics.py"


rule export_model:
    input:
        lambda _: inputs_of(outputs.MODEL),
        [manifest(folder) for folder in PLAN.assets],
    output:
        directory(ROOT / outputs.MODEL),
    log:
        LOGS / "export_model.log",
    localrule: True
    conda:
        "../envs/tempner.yaml"
    params:
        output=lambda _: OUTPUTS[outputs.MODEL],
    message:
        "Exporting the best model on validation to {output}"
    script:
        "../workflow_scripts/export_model.py"
