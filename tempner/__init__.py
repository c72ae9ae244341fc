"""Measure how named-entity recognisers decay over time, and train against it.

The names in `__all__` are the public API. Each is imported when first used, so that reading a
corpus or planning a study never waits for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tempner.analysis.scoring import Scores, score
    from tempner.core.document import Document
    from tempner.core.errors import TempnerError
    from tempner.corpus.options import ReadOptions
    from tempner.corpus.reading import Corpus, read_corpus
    from tempner.taggers.entities import Entity
    from tempner.taggers.ours import Tagger

__version__ = "1.0.0"
__all__ = [
    "Corpus",
    "Document",
    "Entity",
    "ReadOptions",
    "Scores",
    "Tagger",
    "TempnerError",
    "read_corpus",
    "score",
]

_MODULES = {
    "Corpus": "corpus.reading",
    "Document": "core.document",
    "Entity": "taggers.entities",
    "ReadOptions": "corpus.options",
    "Scores": "analysis.scoring",
    "Tagger": "taggers.ours",
    "TempnerError": "core.errors",
    "read_corpus": "corpus.reading",
    "score": "analysis.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'tempner' has no attribute {name!r}")
    return getattr(import_module(f"tempner.{_MODULES[name]}"), name)
