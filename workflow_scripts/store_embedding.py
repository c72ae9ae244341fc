from typing import TYPE_CHECKING

from tempner.steps.embeddings import store_embedding
from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    store_embedding(snakemake.params.source, snakemake.params.folder)
