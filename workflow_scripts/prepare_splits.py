from typing import TYPE_CHECKING

from tempner.steps.corpus import prepare_splits
from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    prepare_splits(snakemake.params.source)
