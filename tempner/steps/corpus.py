"""From raw annotations to documents, and from documents to splits."""

import json
import logging
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from tempner.core.document import Document
from tempner.core.files import files_under, hash_file, write_text
from tempner.corpus import reading
from tempner.corpus.datasets.demo import generate_annotations
from tempner.corpus.datasets.published import PUBLISHED
from tempner.corpus.stored import load_corpus, store_corpus
from tempner.plan.plan import Plan
from tempner.splits.splitter import Splits, write_splits
from tempner.study.schema import CorpusSettings

log = logging.getLogger(__name__)


def read_corpus(plan: Plan) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        paths = _raw_files(plan.study.corpus, Path(scratch))
        corpus = reading.read_corpus(paths, plan.study.corpus.read_options)
        notes = corpus.notes.to_json()
        _store(plan.corpus, corpus.documents, paths, {"notes": notes, "details": corpus.details})
    for note in notes:
        log.info("%s: %s", note["message"], note["count"])


def read_unlabelled(plan: Plan) -> None:
    assert plan.unlabelled
    corpus = plan.study.corpus
    documents = reading.read_unlabelled(corpus.unlabelled, corpus.read_options)
    _store(plan.unlabelled, documents, corpus.unlabelled, {})


def prepare_splits(plan: Plan) -> None:
    write_splits(plan.data, load_corpus(plan.corpus), plan.study.split_settings)
    manifest = Splits(plan.data).manifest
    for name, part in manifest["parts"].items():
        log.info("%s: %d documents, %d entities", name, part["documents"], part["entities"])
    for reason, count in manifest["left_out"].items():
        log.info("left out, %s: %d", reason, count)


def _raw_files(corpus: CorpusSettings, scratch: Path) -> Sequence[Path]:
    if corpus.published:
        return PUBLISHED[corpus.published].fetch()
    if corpus.generate:
        rows = generate_annotations(corpus.generate)
        write_text(scratch / "synthetic.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        return [scratch / "synthetic.jsonl"]
    return corpus.paths


def _store(
    folder: Path, documents: list[Document], paths: Sequence[Path], about: Mapping[str, object]
) -> None:
    files = {
        file.relative_to(path.parent).as_posix(): hash_file(file)
        for path in paths
        for file in files_under(path)
    }
    store_corpus(folder, documents, {"files": files, **about})
    log.info("%d documents from %d files", len(documents), len(files))
