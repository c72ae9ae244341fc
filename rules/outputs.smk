# Which outputs the selected study has, and what each depends on.

import re

from tempner.core.errors import TempnerError, plain_errors
from tempner.plan import outputs

OUTPUTS = outputs.outputs_of(PLAN)
FILES = outputs.files_of(PLAN)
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
    corpus = [manifest(PLAN.corpus)] if name in ("table1", outputs.REPORT) else []
    return [*results_of(OUTPUTS[name]), *corpus]


def selected(file):
    inputs_of(outputs.OUTPUT_OF[file])
    return ROOT / file
