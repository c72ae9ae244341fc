"""A figure as PNG and PDF, with its numbers as CSV."""

from tempner.analysis.results import Results
from tempner.core.files import write_bytes, write_text
from tempner.plan.plan import Plan
from tempner.report.catalogue import TABLE_MAKERS
from tempner.report.figures import render
from tempner.report.table import to_csv


def draw_figure(plan: Plan, name: str) -> None:
    table = TABLE_MAKERS[name](Results(plan))
    for suffix, content in render(name, table.frame, synthetic=plan.study.synthetic).items():
        write_bytes(plan.root / f"{name}.{suffix}", content)
    write_text(plan.root / f"{name}.csv", to_csv(table))
