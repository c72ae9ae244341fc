"""The model that does best on validation, as a folder that stands alone."""

import logging

from tempner.analysis.results import Results
from tempner.analysis.selection import choose_model
from tempner.model.export import export_model
from tempner.plan.outputs import MODEL
from tempner.plan.plan import Plan
from tempner.report.model_card import model_card

log = logging.getLogger(__name__)


def export_chosen_model(plan: Plan) -> None:
    chosen = choose_model(plan)
    log.info("chosen on validation: %s", chosen.folder)
    export_model(chosen.folder, plan.root / MODEL, {"README.md": model_card(Results(plan), chosen)})
