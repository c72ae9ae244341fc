"""Storing pretrained vectors and models, and caching frozen features."""

import logging
import tempfile
from pathlib import Path

from tempner.core.files import atomic_path
from tempner.corpus.stored import load_corpus
from tempner.embeddings.encoders import store_encoder
from tempner.embeddings.features import Features
from tempner.embeddings.flair_models import store_flair
from tempner.embeddings.generated import train_flair, train_vectors
from tempner.embeddings.static import store_vectors
from tempner.model.device import choose_device, dedicate_process
from tempner.study.embeddings import Encoder, Source, Vectors

log = logging.getLogger(__name__)


def store_embedding(source: Source, folder: Path) -> None:
    dedicate_process(threads=1)
    with tempfile.TemporaryDirectory() as work, atomic_path(folder) as scratch:
        if isinstance(source, Encoder):
            store_encoder(source, scratch)
        elif isinstance(source, Vectors):
            vectors = train_vectors(source.generated, Path(work)) if source.generated else source
            store_vectors(vectors, scratch)
        else:
            models = train_flair(source.generated, Path(work)) if source.generated else source
            store_flair(models, scratch)
    log.info("stored %s", folder)


def cache_features(corpus: Path, model: Path, folder: Path, threads: int) -> None:
    dedicate_process(threads)
    sentences = [document.tokens for document in load_corpus(corpus)]
    device = choose_device()
    log.info("embedding %d tokens on %s", sum(map(len, sentences)), device)
    with atomic_path(folder) as scratch:
        Features(model, device).fill_cache(sentences, scratch)
    log.info("stored %s", folder)
