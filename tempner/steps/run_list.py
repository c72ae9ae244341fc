"""`runs.csv` for someone who asked for less than the whole study."""

import os

from tempner.analysis.results import Results
from tempner.core.errors import TempnerError
from tempner.core.files import write_if_changed
from tempner.plan.plan import Plan, Run
from tempner.report.score_tables import runs_table
from tempner.report.table import to_csv

_EARLY_1970 = 86400


def list_finished_runs(plan: Plan) -> None:
    """A partial list is dated 1970, so that asking for `runs.csv` still trains the rest."""
    results = Results(plan)
    finished = [run for run in plan.runs if _is_usable(results, run)]
    if not finished:
        return
    target = plan.root / "runs.csv"
    write_if_changed(target, to_csv(runs_table(results, finished)))
    if len(finished) < len(plan.runs):
        os.utime(target, (_EARLY_1970, _EARLY_1970))


def _is_usable(results: Results, run: Run) -> bool:
    try:
        results.metrics(run)
    except (TempnerError, FileNotFoundError):
        return False
    return True
