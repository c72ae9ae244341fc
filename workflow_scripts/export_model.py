from typing import TYPE_CHECKING

from tempner.steps.export import export_chosen_model
from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    export_chosen_model(snakemake.params.output)
