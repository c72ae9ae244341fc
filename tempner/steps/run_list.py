"""`runs.csv` for someone who asked for less than the whole study."""

from dataclasses import replace

from tempner.plan.freshness import is_current, was_built_here
from tempner.plan.outputs import outputs_of
from tempner.plan.plan import Plan
from tempner.steps.tables import write_table


def list_finished_runs(plan: Plan) -> None:
    """A list that came from elsewhere, as a committed one does, is left alone.

    The stamp of a partial list is not the whole one's, so asking for `runs.csv` trains the rest.
    """
    output = outputs_of(plan)["runs"]
    if is_current(plan, output) or (output.files[0].exists() and not was_built_here(output)):
        return
    if finished := tuple(run for run in plan.runs if plan.is_scored(run.folder)):
        write_table(replace(output, sources=replace(output.sources, runs=finished)))
