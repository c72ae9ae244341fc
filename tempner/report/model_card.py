"""The README that travels with a deployed model."""

import pandas as pd

from tempner.analysis.results import Results
from tempner.plan.plan import Run
from tempner.report import wording
from tempner.report.findings import deployment
from tempner.report.provenance import describe_source
from tempner.report.table import Table, escape_markdown, to_markdown
from tempner.report.templating import render_template


def model_card(results: Results, chosen: Run) -> str:
    plan, metrics = results.plan, results.metrics(chosen)
    job = plan.jobs[chosen.folder]
    by_type = pd.DataFrame(
        [
            (name, scores["precision"], scores["recall"], scores["f1"], scores["gold"])
            for name, scores in [*metrics["types"].items(), ("all", metrics)]
        ],
        columns=["type", "precision", "recall", "F1", "entities"],
    )
    caption = f"This one model on {wording.test_set(plan.study)}."
    return render_template(
        "model_card.md",
        md=escape_markdown,
        plan=plan,
        chosen=chosen,
        metrics=metrics,
        types=results.splits.types,
        method=wording.STRATEGY_TEXTS.get(chosen.strategy),
        embedding=job.embedding,
        sources={kind: describe_source(folder) for kind, folder in job.assets.items()},
        sentences=list(deployment(results, chosen)),
        scores=to_markdown(Table("Scores", caption, by_type)),
        synthetic=wording.SYNTHETIC if plan.study.synthetic else None,
    )
