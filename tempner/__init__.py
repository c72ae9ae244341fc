"""Keep a named-entity recogniser current: audit, monitor, select, retrain and ship.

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
    from tempner.taggers.naming import load_tagger
    from tempner.taggers.ours import Tagger
    from tempner.upkeep.auditing import audit
    from tempner.upkeep.monitoring import monitor
    from tempner.upkeep.selecting import select
    from tempner.upkeep.sources import Tagging

__version__ = "1.1.0"
__all__ = [
    "Corpus",
    "Document",
    "Entity",
    "ReadOptions",
    "Scores",
    "Tagger",
    "Tagging",
    "TempnerError",
    "audit",
    "load_tagger",
    "monitor",
    "read_corpus",
    "score",
    "select",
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
    "audit": "upkeep.auditing",
    "load_tagger": "taggers.naming",
    "monitor": "upkeep.monitoring",
    "select": "upkeep.selecting",
    "Tagging": "upkeep.sources",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'tempner' has no attribute {name!r}")
    return getattr(import_module(f"tempner.{_MODULES[name]}"), name)
