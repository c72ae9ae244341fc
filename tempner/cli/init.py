"""`tempner init`: a study for the user's own corpus."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tempner.cli.check import print_report
from tempner.cli.dvc_setup import check_dvc, set_up_dvc
from tempner.cli.reading_options import print_notes, with_read_options
from tempner.cli.update import update_study
from tempner.core.errors import TempnerError
from tempner.core.files import write_text

if TYPE_CHECKING:
    from tempner.corpus.options import ReadOptions


@with_read_options
def init(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Files or folders.", show_default=False)
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The study's name; by default the first file's.")
    ] = None,
    embedding: Annotated[
        list[str] | None,
        typer.Option(
            help="May be repeated. By default the best fit; `characters` needs no download."
        ),
    ] = None,
    seeds: Annotated[int | None, typer.Option(min=1, help="Runs per score; by default 5.")] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Overwrite a study of this name. With --update, take a thin period too."
        ),
    ] = False,
    update: Annotated[
        bool,
        typer.Option(
            "--update", help="Move the selected or named study's periods on to its new documents."
        ),
    ] = False,
    dvc: Annotated[
        bool, typer.Option("--dvc", help="Also set up DVC, dvc.yaml and .gitignore here.")
    ] = False,
    *,
    options: "ReadOptions",
) -> None:
    """Propose periods for a corpus, write its study and select it."""
    if dvc:
        check_dvc()
    if paths and not update:
        _write_study(paths, name, embedding, seeds or 5, force, options)
    elif not update:
        if not dvc:
            raise TempnerError("there is no corpus to read", remedy="Name its files or folders.")
    elif embedding or seeds or options.model_fields_set:
        raise TempnerError(
            "the study exists, and keeps its other settings", remedy="Change them in its file."
        )
    else:
        update_study(name, paths or [], force)
    for line in set_up_dvc(_inputs_of_study()) if dvc else ():
        typer.echo(line)


def _inputs_of_study() -> list[Path]:
    from tempner.study.loading import load_study, selected_config

    corpus = load_study(str(selected_config().get("study")), {}).corpus
    return [*corpus.paths, *corpus.unlabelled, *corpus.extra_files(corpus.paths)]


def _write_study(
    paths: list[Path],
    name: str | None,
    embedding: list[str] | None,
    seeds: int,
    force: bool,
    options: "ReadOptions",
) -> None:
    from tempner.study import writing
    from tempner.study.checking import check_study
    from tempner.study.json_schema import write_schema
    from tempner.study.loading import CONFIG_FILE, validated
    from tempner.study.proposing import propose_study
    from tempner.study.schema import Study

    target = writing.new_study_file(name or writing.name_from(paths[0]), force)
    selection = writing.config_selecting(target.stem)
    corpus, settings = propose_study(paths, options, embedding, seeds)
    study = validated(Study, settings, "the proposed study")
    report = check_study(study, corpus.documents)
    write_text(target, writing.commented(settings))
    write_text(CONFIG_FILE, selection)
    write_schema()
    print_notes(corpus)
    print_report(report)
    typer.echo(f"\nWrote {target}, with {', '.join(study.embedding_names)}, and selected it.")
    typer.echo("Next: mend the errors above." if report.failed else "Next: tempner run")
