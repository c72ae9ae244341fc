"""`tempner calibrate`: a probability for each of any tagger's entities."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tempner.cli import tagger_options as shared
from tempner.cli.reading_options import with_read_options
from tempner.cli.score import AsJson
from tempner.core.errors import printable

if TYPE_CHECKING:
    from tempner.corpus.options import ReadOptions


@with_read_options
def calibrate(
    tagger: shared.TaggerName,
    reference: Annotated[
        list[Path], typer.Option(help="At least 30 labelled documents that it has not trained on.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="A folder to write, which is then a tagger for any command."
        ),
    ],
    trained_on: shared.TrainedOn = None,
    type_map: shared.TypeMap = None,
    types: shared.Types = None,
    predictions_field: shared.PredictionsField = None,
    predictions_column: shared.PredictionsColumn = None,
    as_json: AsJson = False,
    device: shared.Device = None,
    timeout: shared.Timeout = shared.TIMEOUT,
    cache: shared.Cache = True,
    *,
    options: "ReadOptions",
) -> None:
    """Give any tagger's entities a probability, and let monitor work without a reference."""
    from dataclasses import replace

    from tempner.monitor.calibration import calibrating
    from tempner.monitor.calibration.thresholds import THRESHOLDS, reached

    bars = shared.tagging_with_bars(device, timeout, cache, predictions_field, predictions_column)
    with bars as tagging:
        found = calibrating.calibrate(
            tagger,
            reference=reference,
            trained_on=trained_on or None,
            output=output,
            map=shared.pairs_in(type_map),
            types=shared.types_in_flags(types),
            options=options,
            tagging=tagging,
        )
    summary = {
        "tagger": tagger,
        "reference": {"f1": found.reference.f1, "documents": found.reference.documents},
        "auroc": found.auroc,
        "calibration_error": found.calibration_error,
        "thresholds": found.thresholds,
        "coverage": found.coverage,
        "notes": found.notes,
    }
    page = found.page()
    page = replace(page, tables={THRESHOLDS: reached(page.tables[THRESHOLDS])})
    columns = ("type", "target_precision", "threshold", "precision", "ci_low", "ci_high", "recall")
    shared.present(page, columns, None, summary if as_json else None)
    if not as_json:
        print(printable(f"{output} is now a tagger. Report: {output / 'report.html'}"))
