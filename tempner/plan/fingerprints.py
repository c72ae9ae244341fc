"""Digests of a study's inputs, worked out before anything is downloaded or prepared."""

import dataclasses
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.core.files import digest, files_under, hash_file, write_json
from tempner.corpus.datasets.demo import GENERATOR_VERSION
from tempner.corpus.datasets.published import PUBLISHED, missing_data_remedy
from tempner.study.embeddings import Encoder, FlairModels, Source, is_file_name
from tempner.study.schema import CorpusSettings

# Raise these whenever the same files would give other documents, splits or embeddings.
PREPARATION_VERSION = 1
EMBEDDING_VERSION = 1

_REMEMBERED = Path(".snakemake/tempner-hashes")
_LARGE = 20_000_000
_SETTLED_SECONDS = 2


def corpus_digest(corpus: CorpusSettings) -> str:
    options = corpus.read_options
    content: object
    if corpus.generate:
        content = [GENERATOR_VERSION, corpus.generate.model_dump(mode="json")]
    elif corpus.published:
        content = PUBLISHED[corpus.published].pin
    else:
        content = _contents(corpus.paths, missing_data_remedy(corpus.format))
    beside = _contents(options.extra_files(corpus.paths))
    # Defaults are left out, so that a new option does not retrain every stored study.
    chosen = options.model_dump(mode="json", exclude_defaults=True)
    return digest([PREPARATION_VERSION, content, beside, chosen])


def unlabelled_digest(corpus: CorpusSettings) -> str:
    return digest([corpus_digest(corpus), _contents(corpus.unlabelled)])


def source_digest(source: Source) -> str:
    described = source.model_dump(mode="json", exclude_none=True, exclude={"finetune"})
    if isinstance(source, FlairModels):
        for side in ("forward", "backward"):
            if side in described and is_file_name(described[side]):
                described[side] = _hashes(Path(described[side]))
    elif source.path:
        described["path"] = _hashes(source.path)
    generator = None if isinstance(source, Encoder) or not source.generated else GENERATOR_VERSION
    return digest([EMBEDDING_VERSION, generator, described])


def describe(value: object) -> object:
    """Phases and selections as JSON, with their classes' names."""
    if dataclasses.is_dataclass(value):
        fields = {f.name: describe(getattr(value, f.name)) for f in dataclasses.fields(value)}
        return {type(value).__name__: fields}
    return [describe(item) for item in value] if isinstance(value, tuple) else value


def _contents(paths: Iterable[Path], remedy: str | None = None) -> list[object]:
    """Names count too: a corpus file's name can date its documents."""
    return [[path.name, _hashes(path, remedy)] for path in paths]


def _hashes(path: Path, remedy: str | None = None) -> dict[str, str]:
    files = files_under(path) if path.exists() else []
    if not files:
        raise TempnerError(
            "no such file, or an empty folder",
            where=path,
            remedy=remedy or "Paths are relative to the folder that the study runs in.",
        )
    return {file.relative_to(path).as_posix(): _hash(file) for file in files}


def _hash(file: Path) -> str:
    """Gigabytes of vectors are hashed once, and not by every dry run and cluster job."""
    status = file.stat()
    if status.st_size < _LARGE or time.time() - status.st_ctime < _SETTLED_SECONDS:
        return hash_file(file)
    key = digest([str(file.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    with suppress(OSError, ValueError):
        return str(json.loads((_REMEMBERED / key).read_bytes()))
    content = hash_file(file)
    write_json(_REMEMBERED / key, content)
    return content
