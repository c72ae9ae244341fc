"""`tempner init --update`: a study's periods, moved on to its newest documents."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from tempner.cli.check import print_report
from tempner.cli.reading_options import print_notes
from tempner.core.errors import TempnerError, printable
from tempner.core.files import write_bytes

if TYPE_CHECKING:
    from tempner.corpus.reading import Corpus
    from tempner.study.schema import Study


def update_study(name: str | None, paths: list[Path], force: bool) -> None:
    from tempner.core.periods import in_prose
    from tempner.study import updating
    from tempner.study.checking import check_study
    from tempner.study.editing import moved_on
    from tempner.study.loading import CONFIG_FILE, study_files, validated

    name, study = _updatable_study(name)
    known = [path.resolve() for path in study.corpus.paths]
    added = [p for p in dict.fromkeys(paths) if not any(map(p.resolve().is_relative_to, known))]
    corpus = _read(study, added)
    periods = updating.later_periods(study, corpus.documents)
    said = []
    while periods and updating.too_thin_to_test(periods[-1], study, corpus.documents) and not force:
        documents, entities = updating.size_of(thin := periods.pop(), corpus.documents)
        said.append(
            f"{in_prose(thin.name)} is still too thin to test on, with {documents:,} documents and "
            f"{entities:,} entities. It waits for more labels; --force takes it now."
        )
    if periods or added:
        *training, test = *study.periods, *periods
        changes = {"train_periods": training, "test_period": test}
        report = check_study(validated(type(study), dict(study) | changes, name), corpus.documents)
        target = CONFIG_FILE.parent / "studies" / f"{name}.yaml"
        write_bytes(target.resolve(), moved_on(study_files()[name], periods, added))
        print_notes(corpus)
        print_report(report)
        said.insert(0, "")
        said += [f"Added {path} to the corpus of {target}." for path in added]
        if periods:
            moved = ", ".join(in_prose(p.name) for p in training[len(study.train_periods) :])
            said.append(f"{target} now trains on {moved} too, and tests on {in_prose(test.name)}.")
        next_step = "mend the errors above." if report.failed else "tempner run --dry-run"
        said.append(f"Next: {next_step}")
    else:
        last = in_prose(study.test_period.name)
        why = "" if said else f": no period after {last} holds documents"
        said.append(f"Study {name} stays as it is{why}.")
    typer.echo(printable("\n".join(said)))


def _updatable_study(name: str | None) -> tuple[str, "Study"]:
    from tempner.study.loading import CONFIG_FILE, load_study, selected_config

    overrides = selected_config()
    selected = overrides.pop("study", None)
    if not name and not (CONFIG_FILE.is_file() and selected is not None):
        raise TempnerError("no study is selected here", remedy="Name one with --name.")
    name = name or str(selected)
    for key in sorted({"train_periods", "test_period", "corpus"} & set(overrides)):
        raise TempnerError(
            f"it overrides the study's {key}", where=CONFIG_FILE, remedy="Move that into its file."
        )
    study = load_study(name)
    if study.synthetic:
        raise TempnerError(f"study {name} generates its corpus, which gets no new documents")
    if not study.test_period.end:
        cause = "has no end, so it holds all newer documents" if study.test_period.dated else None
        raise TempnerError(f"the test period of study {name} {cause or 'has no dates'}")
    return name, study


def _read(study: "Study", added: list[Path]) -> "Corpus":
    from tempner.corpus.datasets.published import PUBLISHED
    from tempner.corpus.reading import read_corpus

    corpus = study.corpus
    if corpus.published and added:
        raise TempnerError(f"no files can be added to the published corpus {corpus.published}")
    files = PUBLISHED[corpus.published].fetch() if corpus.published else [*corpus.paths, *added]
    return read_corpus(files, corpus.read_options)
