# The model to ship. Which runs it needs is known only once the recipe has been chosen.


rule ship:
    input:
        ROOT / outputs.FINAL,
    localrule: True


checkpoint choose_recipe:
    input:
        lambda _: inputs_of(outputs.RECIPE),
    output:
        ROOT / outputs.RECIPE,
    log:
        LOGS / "choose_recipe.log",
    localrule: True
    conda:
        "../envs/tempner.yaml"
    params:
        output=lambda _: OUTPUTS[outputs.RECIPE],
    message:
        "Choosing the recipe to ship"
    script:
        "../workflow_scripts/choose_recipe.py"


use rule train_run as refit_run with:
    output:
        [REFIT / name for name in RUN_FILES],


rule ship_model:
    input:
        final_inputs,
    output:
        directory(ROOT / outputs.FINAL),
    log:
        LOGS / "ship_model.log",
    conda:
        "../envs/tempner.yaml"
    threads: 1
    resources:
        **sized_resources(final_size),
    params:
        output=lambda _: OUTPUTS[outputs.FINAL],
    message:
        "Calibrating and writing {output}"
    script:
        "../workflow_scripts/ship_model.py"
