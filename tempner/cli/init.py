"""`tempner init`: a study for the user's own corpus."""

from typing import TYPE_CHECKING, Annotated

import typer

from tempner.cli.check import print_report
from tempner.cli.reading_options import Paths, print_notes, with_read_options
from tempner.core.files import write_text

if TYPE_CHECKING:
    from tempner.corpus.options import ReadOptions


@with_read_options
def init(
    paths: Paths,
    name: Annotated[
        str | None, typer.Option(help="The study's name; by default the first file's.")
    ] = None,
    embedding: Annotated[
        list[str] | None,
        typer.Option(
            help="May be repeated. By default the best fit; `characters` needs no download."
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Runs per score.")] = 5,
    force: Annotated[bool, typer.Option("--force", help="Overwrite a study of this name.")] = False,
    *,
    options: "ReadOptions",
) -> None:
    """Propose periods for a corpus, write its study and select it."""
    from tempner.study import writing
    from tempner.study.checking import check_study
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
    print_notes(corpus)
    print_report(report)
    typer.echo(f"\nWrote {target}, with {', '.join(study.embedding_names)}, and selected it.")
    typer.echo("Next: mend the errors above." if report.failed else "Next: tempner run")
