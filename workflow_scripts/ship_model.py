from typing import TYPE_CHECKING

from tempner.steps.logs import logged
from tempner.steps.shipping import ship_model

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    ship_model(snakemake.params.output, snakemake.threads)
