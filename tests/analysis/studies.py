"""Real plans whose run folders are filled by made-up taggers, so that nothing is trained."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tempner.analysis.results import Results
from tempner.analysis.scoring import score
from tempner.core.document import Document
from tempner.core.files import write_json
from tempner.core.manifests import write_manifest
from tempner.core.tags import Span, tags_of
from tempner.corpus.stored import store_corpus
from tempner.plan.finished import METRICS, RUN_FILES, input_contents, predictions_name
from tempner.plan.plan import Plan, Run
from tempner.splits.splitter import Splits, write_splits
from tempner.study.schema import Study

Tagger = Callable[[Run, Document], Sequence[Span]]
STATIC = {"name": "static", "vectors": {"generated": {}}}
CONTEXTUAL = {"name": "contextual", "flair": {"generated": {}}}


def document(name: str, date: str | None, text: str, **more: Any) -> Document:
    """`Ann_Lee/PER sings` is three tokens, of which the first two are a person."""
    tokens: list[str] = []
    spans = []
    for word in text.split():
        surface, _, kind = word.partition("/")
        start = len(tokens)
        tokens += surface.split("_")
        if kind:
            spans.append(Span(start, len(tokens), kind))
    return Document(name, date, tuple(tokens), tags_of(spans, len(tokens)), **more)


def yearly_corpus(years: Sequence[int], size: int = 60) -> list[Document]:
    """Each year replaces a fifth of its names."""
    return [
        document(f"{year}-{n}", str(year), f"P{n + year * size // 5}/PER left L{n % 7}/LOC {year}")
        for year in years
        for n in range(size)
    ]


def finding(share: Callable[[Run, Document], float]) -> Tagger:
    """A tagger that finds each entity with some probability, and invents none."""

    def tag(run: Run, text: Document) -> list[Span]:
        rng = random.Random(f"{run.strategy} {run.embedding} {run.seed} {text.id}")
        return [span for span in text.spans if rng.random() < share(run, text)]

    return tag


def finished_study(
    documents: Sequence[Document],
    tagger: Tagger | None,
    validation_f1: Callable[[Run], float] = lambda _: 50.0,
    **settings: Any,
) -> Results:
    """Writes under the current folder. Without a tagger, only the data is prepared."""
    Path("corpus.txt").write_text("stands for the user's files")
    defaults = {"corpus": {"paths": ["corpus.txt"]}, "embeddings": [STATIC], "seeds": 2}
    plan = Plan("made-up", Study(**defaults | settings))
    prepare(plan, documents)
    if tagger:
        for job in plan.jobs.values():
            finish(plan, job.run, tagger, validation_f1(job.run))
    return Results(plan)


def prepare(plan: Plan, documents: Sequence[Document]) -> None:
    note = {"message": "span widened", "count": 2, "examples": ["corpus.txt:1 '<script>'"]}
    details = {"annotator_agreement": [{"annotator": "a", "accuracy": 91.5}]}
    about = {"files": {"corpus.txt": "ab" * 32}, "notes": [note], "details": details}
    store_corpus(plan.corpus, documents, about)
    write_splits(plan.data, documents, plan.study.split_settings)
    for folder in plan.assets:
        write_manifest(folder, "1", {"source": {"sha256": "cd" * 32}})


def finish(plan: Plan, run: Run, tagger: Tagger, validation_f1: float = 50.0) -> None:
    job, splits = plan.jobs[run.folder], Splits(plan.data)
    run.folder.mkdir(parents=True, exist_ok=True)
    for name in RUN_FILES:
        (run.folder / name).touch()
    for part in (*job.schedule.also_scored_on, job.schedule.test):
        documents = splits.part(part)
        tags = [tags_of(tagger(run, d), len(d.tokens)) for d in documents]
        text = "".join(
            "".join(" ".join(row) + "\n" for row in zip(d.tokens, d.tags, own, strict=True)) + "\n"
            for d, own in zip(documents, tags, strict=True)
        )
        (run.folder / predictions_name(part)).write_text(text, encoding="utf-8")
    (run.folder / predictions_name()).write_text(text, encoding="utf-8")
    costs = {"epochs": 3, "best_epoch": 2, "train_documents": 9, "train_tokens": 90, "seconds": 6.0}
    metrics = {
        **score([d.tags for d in documents], tags),
        **costs,
        "validation_f1": validation_f1,
        "inputs": input_contents(job),
        "provenance": {"tempner": "1.0.0", "commit": None, "device": "cpu", "threads": 1},
    }
    write_json(run.folder / METRICS, metrics)
