"""`report.html`: findings, tables, figures, data notes and provenance in one offline file."""

import base64
from dataclasses import replace

import yaml

from tempner.analysis.results import Results
from tempner.analysis.selection import choose_model
from tempner.core.periods import in_prose
from tempner.plan.outputs import FIGURES, MODEL, outputs_of
from tempner.report import wording
from tempner.report.catalogue import TABLE_MAKERS
from tempner.report.findings import findings
from tempner.report.provenance import data_tables, data_warnings, provenance
from tempner.report.table import Table, display_rows
from tempner.report.templating import render_template

_SECTIONS = {
    "Strategies": ("table5", "controls", "further", "comparisons"),
    "Drift": ("figure1", "table3", "figure2", "matrix", "drift"),
    "Names and errors": ("figure4", "figure5", "table4", "errors", "missed_names"),
    "The paper": ("claims", "paper_comparison"),
    "Corpus": ("table1", "table2", "figure3"),
}
# The CSV files have these too; on a page they would push the verdicts out of sight.
_NOT_SHOWN = {
    "comparisons": ["p", "detectable_floor", "seeds"],
    "claims": ["claim", "statement"],
}


def render_report(results: Results) -> str:
    plan = results.plan
    available = outputs_of(plan)
    tables = {name: make(results) for name, make in TABLE_MAKERS.items() if name in available}
    chosen = choose_model(plan) if MODEL in available else None
    sections = {
        title: [name for name in names if name in tables] for title, names in _SECTIONS.items()
    }
    trained = dict.fromkeys(run.strategy for run in plan.runs)
    settings = plan.study.model_dump(mode="json", exclude_unset=True)
    return render_template(
        "report.html",
        plan=plan,
        names=list(plan.embeddings),
        synthetic=wording.SYNTHETIC if plan.study.synthetic else None,
        over_seeds=wording.over_seeds(plan.study),
        train_periods=wording.listed([in_prose(p.name) for p in plan.study.train_periods]),
        findings=findings(results, tables, chosen),
        warnings=data_warnings(results),
        methods=[text for name, text in wording.STRATEGY_TEXTS.items() if name in trained],
        sections={title: names for title, names in sections.items() if names},
        tables={name: _for_the_page(name, table) for name, table in tables.items()},
        images={
            name: base64.b64encode((plan.root / f"{name}.png").read_bytes()).decode()
            for name in FIGURES
            if name in tables
        },
        data_tables=data_tables(results),
        provenance=provenance(results),
        settings=yaml.safe_dump(settings, sort_keys=False, allow_unicode=True),
        rows_of=display_rows,
    )


def _for_the_page(name: str, table: Table) -> Table:
    frame = table.frame.drop(columns=_NOT_SHOWN.get(name, []))
    if name == "claims":
        frame.insert(0, "claim", table.frame["statement"])
        frame.insert(2, "verdict", frame.pop("verdict"))
    return replace(table, frame=frame)
