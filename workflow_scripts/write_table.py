from typing import TYPE_CHECKING

from tempner.steps.logs import logged
from tempner.steps.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_table(snakemake.params.output)
