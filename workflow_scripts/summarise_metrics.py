from typing import TYPE_CHECKING

from tempner.steps.logs import logged
from tempner.steps.tables import summarise_metrics

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    summarise_metrics(snakemake.params.output)
