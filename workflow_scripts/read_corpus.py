from typing import TYPE_CHECKING

from tempner.steps.corpus import read_corpus
from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    read_corpus(snakemake.params.source)
