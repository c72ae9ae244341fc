"""The study's report, written after the figures that it embeds."""

from tempner.analysis.results import Results
from tempner.core.files import write_text
from tempner.plan.outputs import REPORT
from tempner.plan.plan import Plan
from tempner.report.page import render_report


def write_report(plan: Plan) -> None:
    write_text(plan.root / REPORT, render_report(Results(plan)))
