from pathlib import Path
from typing import TYPE_CHECKING

from tempner.steps.copies import collect_files
from tempner.steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    collect_files(list(map(Path, snakemake.input.tables)), Path(snakemake.output[0]))
