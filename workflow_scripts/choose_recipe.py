from typing import TYPE_CHECKING

from tempner.steps.logs import logged
from tempner.steps.shipping import write_recipe

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_recipe(snakemake.params.output)
