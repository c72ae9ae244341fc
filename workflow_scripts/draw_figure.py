from typing import TYPE_CHECKING

from tempner.steps.figures import draw_figure
from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    draw_figure(snakemake.params.output)
