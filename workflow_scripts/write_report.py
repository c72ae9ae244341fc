from typing import TYPE_CHECKING

from tempner.steps.logs import logged
from tempner.steps.report import write_report

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_report(snakemake.params.output)
