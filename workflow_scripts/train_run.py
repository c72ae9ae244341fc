from typing import TYPE_CHECKING

from tempner.steps.training import train_run

from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    train_run(snakemake.params.job, snakemake.threads)
