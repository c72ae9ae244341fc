# Which outputs the selected study has, and what each depends on.

import re

from tempner.cluster.sizing import ensemble_size
from tempner.core.errors import TempnerError, plain_errors
from tempner.core.files import read_json
from tempner.plan.freshness import content_of, is_current

FILES = outputs.files_of(PLAN)
FOLDERS = (outputs.MODEL, outputs.FINAL)
SYNTHETIC = " (synthetic data)" if PLAN.study.synthetic else ""


def one_of(names):
    return "|".join(map(re.escape, names))


def inputs_of(name):
    """An output that the study lacks is refused, even if earlier settings left such a file."""
    if name not in OUTPUTS:
        with plain_errors():
            raise TempnerError(
                f"study {PLAN.name} has no {name}",
                remedy="docs/outputs.md says which experiments each output needs.",
            )
    output = OUTPUTS[name]
    shown = output.overview.outputs.values() if output.overview else ()
    prepared = [PLAN.data, *([PLAN.corpus] if name in ("table1", outputs.REPORT) else [])]
    return [
        *map(manifest, prepared),
        *scores_of(run.folder for run in output.sources.runs),
        *(file for sources in (output.sources, *shown) for file in sources.baselines.values()),
        *unless(is_current(PLAN, output)),
    ]


def selected(file):
    """The study's own file, which its copy at the top of results/ has to equal."""
    inputs_of(outputs.OUTPUT_OF[file])
    own, copy = ROOT / file, RESULTS / file
    differs = own.exists() and copy.exists() and content_of(own) != content_of(copy)
    return [own, *unless(not differs)]


def final_inputs(_):
    chosen = read_json(Path(checkpoints.choose_recipe.get().output[0]))
    output = OUTPUTS[outputs.FINAL]
    [recipe] = (
        own
        for own in output.recipes
        if (own.name, own.embedding) == (chosen["recipe"], chosen["embedding"])
    )
    current = is_current(PLAN, output) and all(run in PLAN.finished for run in recipe.members)
    return [
        *inputs_of(outputs.FINAL),
        *digest_named(models_at(recipe.members), current),
        *unless(current),
    ]


def final_size(_):
    largest = max(OUTPUTS[outputs.FINAL].recipes, key=lambda recipe: len(recipe.members))
    return ensemble_size(PLAN, largest.members)
