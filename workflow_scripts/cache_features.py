from typing import TYPE_CHECKING

from tempner.steps.embeddings import cache_features
from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    cache_features(
        snakemake.params.corpus, snakemake.params.model, snakemake.params.folder, snakemake.threads
    )
