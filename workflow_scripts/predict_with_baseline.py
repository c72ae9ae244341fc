from pathlib import Path
from typing import TYPE_CHECKING

from tempner.steps.baselines import predict_with_baseline
from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    predict_with_baseline(
        snakemake.params.baseline, snakemake.params.data, Path(snakemake.output[0])
    )
