"""Which tables, figures and other results a plan has, and the runs that each is made from."""

from pathlib import Path

from tempner.plan.plan import Plan, Run
from tempner.splits.splitter import VALIDATION
from tempner.study.experiments import (
    CONTROL_OF,
    CONTROLS,
    FURTHER_STRATEGIES,
    PAPER_STRATEGIES,
    period_run,
    temporal_run,
)
from tempner.study.phases import Train

TABLES = (*(f"table{n}" for n in range(1, 6)), "controls", "further", "paper_comparison")
ANALYSES = ("runs", "comparisons", "claims", "drift", "errors", "missed_names")
FIGURES = (*(f"figure{n}" for n in range(1, 6)), "matrix")
REPORT = "report.html"
SUMMARY = "metrics.json"
MODEL = "model"

FILES: dict[str, tuple[str, ...]] = {
    **{name: (f"{name}.csv", f"{name}.md", f"{name}.tex") for name in TABLES},
    **{name: (f"{name}.csv",) for name in ANALYSES},
    **{name: (f"{name}.csv", f"{name}.png", f"{name}.pdf") for name in FIGURES},
    **{name: (name,) for name in (SUMMARY, MODEL, REPORT)},
}
OUTPUT_OF = {file: name for name, files in FILES.items() for file in files}


def outputs_of(plan: Plan) -> dict[str, list[Run]]:
    """Each output that the study can fill, with its runs. The corpus's own outputs have none."""
    table5, periods, matrix = (
        plan.runs_named(PAPER_STRATEGIES),
        plan.runs_of("periods"),
        plan.runs_of("matrix"),
    )
    curves = plan.runs_of("periods", "accumulation")
    compared = _runs_for(plan, {(e, name) for e, pair in _pairs(plan) for name in pair})
    several_periods = len(plan.study.train_periods) > 1
    from_runs = {
        "runs": plan.runs,
        "table3": periods,
        "table4": periods,
        "table5": table5,
        SUMMARY: table5,
        "figure1": periods if several_periods else [],
        "figure2": plan.runs_of("accumulation"),
        "controls": plan.runs_of("controls"),
        "further": plan.runs_of(*FURTHER_STRATEGIES),
        "comparisons": table5 + compared if compared else [],
        "matrix": matrix,
        "drift": matrix,
        "errors": periods,
        "missed_names": _runs_for(plan, set(reference_strategies(plan).items())),
        MODEL: deployable_runs(plan),
        REPORT: plan.runs,
    }
    outputs = {name: runs for name, runs in from_runs.items() if runs}
    outputs["table2"] = []
    if plan.study.test_period.dated:
        outputs |= {name: [] for name in ("table1", "figure3", "figure4", "figure5")}
    if several_periods:
        outputs["claims"] = table5 + curves
    if plan.study.corpus.format == "ttc":
        outputs["paper_comparison"] = table5 + periods
    return {name: outputs[name] for name in FILES if name in outputs}


def files_of(plan: Plan) -> list[str]:
    return [file for name in outputs_of(plan) for file in FILES[name]]


def strategies_of(plan: Plan, embedding: str) -> list[str]:
    return list(dict.fromkeys(run.strategy for run in plan.runs if run.embedding == embedding))


def deployable_runs(plan: Plan) -> list[Run]:
    """One run per folder, among those whose validation scores can be compared."""
    by_folder: dict[Path, Run] = {}
    for run in plan.runs:
        phases = plan.jobs[run.folder].schedule.phases
        if all(phase.validation == VALIDATION for phase in phases if isinstance(phase, Train)):
            by_folder.setdefault(run.folder, run)
    return list(by_folder.values())


def reference_strategies(plan: Plan) -> dict[str, str]:
    """Per embedding, the model whose mistakes are quoted: base, or else the latest period's."""
    preferred = ("base", period_run(plan.study.train_periods[-1]))
    return {
        embedding: name
        for embedding in plan.embeddings
        for name in reversed(preferred)
        if name in strategies_of(plan, embedding)
    }


def families_of(plan: Plan, embedding: str, paper_best: str) -> dict[str, list[tuple[str, str]]]:
    """The (strategy, baseline) pairs that are tested, in the families that Holm's method joins."""
    further = [(name, baseline) for name in FURTHER_STRATEGIES for baseline in ("base", paper_best)]
    if not plan.unlabelled:
        further.append(("self_labelling", temporal_run(len(plan.study.train_periods) - 1)))
    families = {
        "paper": [(name, "base") for name in PAPER_STRATEGIES if name != "base"],
        "controls": [*((name, "base") for name in CONTROLS), *CONTROL_OF.items()],
        "further": list(dict.fromkeys(further)),
    }
    trained = set(strategies_of(plan, embedding))
    return {name: [p for p in pairs if set(p) <= trained] for name, pairs in families.items()}


def _pairs(plan: Plan) -> list[tuple[str, tuple[str, str]]]:
    return [
        (embedding, pair)
        for embedding in plan.embeddings
        for pairs in families_of(plan, embedding, "base").values()
        for pair in pairs
    ]


def _runs_for(plan: Plan, wanted: set[tuple[str, str]]) -> list[Run]:
    return [run for run in plan.runs if (run.embedding, run.strategy) in wanted]
