from typing import TYPE_CHECKING

from tempner.steps.ensembles import predict_with_ensemble
from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    predict_with_ensemble(snakemake.params.job, snakemake.threads)
