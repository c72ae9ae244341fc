"""The function behind each table that `tempner.study.outputs` names."""

from collections.abc import Callable

from tempner.analysis.results import Results
from tempner.report import score_tables
from tempner.report.table import Table

TABLE_MAKERS: dict[str, Callable[[Results], Table]] = {
    "table3": score_tables.table3,
    "table4": score_tables.table4,
    "table5": score_tables.table5,
    "controls": score_tables.controls_table,
    "further": score_tables.further_table,
    "runs": score_tables.runs_table,
}
