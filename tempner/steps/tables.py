"""Tables and analyses, written as files."""

from tempner.analysis.results import Results
from tempner.core.files import write_json, write_text
from tempner.plan.outputs import SUMMARY
from tempner.plan.plan import Plan
from tempner.report.catalogue import TABLE_MAKERS
from tempner.report.table import to_csv, to_latex, to_markdown
from tempner.study.experiments import PAPER_STRATEGIES


def write_table(plan: Plan, name: str) -> None:
    table = TABLE_MAKERS[name](Results(plan))
    write_text(plan.root / f"{name}.csv", to_csv(table))
    write_text(plan.root / f"{name}.md", to_markdown(table, plan.study.synthetic))
    write_text(plan.root / f"{name}.tex", to_latex(table, plan.study.synthetic))


def write_analysis(plan: Plan, name: str) -> None:
    write_text(plan.root / f"{name}.csv", to_csv(TABLE_MAKERS[name](Results(plan))))


def summarise_metrics(plan: Plan) -> None:
    """Table 5 in the form that `dvc metrics diff` reads."""
    means = Results(plan).mean_f1(PAPER_STRATEGIES)
    nested = {name: column.dropna().round(2).to_dict() for name, column in means.items()}
    write_json(plan.root / SUMMARY, nested)
