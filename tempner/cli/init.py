"""`tempner init`: a study for the user's own corpus."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tempner.cli.check import print_report
from tempner.cli.reading_options import Paths, print_notes, with_read_options
from tempner.core.errors import TempnerError
from tempner.core.files import write_text

if TYPE_CHECKING:
    from tempner.corpus.options import ReadOptions

_SELECTION = Path("config/config.yaml")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
_COMMENTS = {
    "corpus": "Any flag of `tempner convert` can stand here, as in `date_field: posted`.",
    "train_periods": "Old to new, each like 2019, 2019-Q2, 2019-05, or with name, start and end.",
    "test_period": "A quarter of it chooses the best epoch; the rest is the test set.",
    "per_period": "`smallest` samples each period down to one size; `all` keeps every document.",
    "embeddings": "Such as glove-twitter, roberta-base, mbert, or characters (no download).",
    "experiments": "`matrix` tests for drift. Also: controls, half_life, name_swap and more.",
    "seeds": "Each score is the mean of this many runs.",
}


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
    from tempner.corpus.checks import check_corpus
    from tempner.corpus.proposing import propose_embedding, propose_periods
    from tempner.corpus.reading import read_corpus
    from tempner.study.experiments import propose_experiments
    from tempner.study.loading import load_embeddings, validated
    from tempner.study.schema import Study

    target = _study_file(name or _name_from(paths[0]), force)
    selection = _selecting(target.stem)
    corpus = read_corpus(paths, options)
    *training, test = propose_periods(corpus.documents)
    settings = {
        "corpus": {"paths": [path.as_posix() for path in paths]}
        | options.model_dump(mode="json", exclude_defaults=True),
        "train_periods": training,
        "test_period": test,
        "per_period": "smallest",
        "embeddings": embedding or [propose_embedding(corpus.documents)],
        "experiments": propose_experiments(len(training)),
        "seeds": seeds,
    }
    study = validated(Study, settings, "the proposed study")
    until = {e.name: e.text_until for e in load_embeddings(study) if e.text_until}
    report = check_corpus(corpus.documents, study.train_periods, study.test_period, until)
    write_text(target, _commented(settings))
    write_text(_SELECTION, selection)
    print_notes(corpus)
    print_report(report)
    typer.echo(f"\nWrote {target}, with {', '.join(study.embedding_names)}, and selected it.")
    typer.echo("Next: mend the errors above." if report.failed else "Next: tempner run")


def _name_from(path: Path) -> str:
    stem = path.resolve().name.partition(".")[0]
    return "-".join(re.findall("[a-z0-9]+", stem.lower())) or "corpus"


def _study_file(name: str, force: bool) -> Path:
    if not _NAME.fullmatch(name):
        raise TempnerError(
            f"{name!r} cannot name a study", remedy="Use letters, digits, - and _ only."
        )
    target = _SELECTION.parent / "studies" / f"{name}.yaml"
    if target.exists() and not force:
        remedy = "Choose another name with --name, or overwrite it with --force."
        raise TempnerError("already exists", where=target, remedy=remedy)
    return target


def _selecting(name: str) -> str:
    """`config.yaml` with this study selected, and the user's other lines kept."""
    import yaml

    from tempner.study.loading import read_yaml

    line = yaml.safe_dump({"study": name}).strip()
    if not _SELECTION.is_file():
        return f"# The selected study, a file in config/studies.\n{line}\n"
    wanted = read_yaml(_SELECTION) | {"study": name}
    text = _SELECTION.read_text(encoding="utf-8-sig", errors="replace")
    text, replaced = re.subn(r"(?m)^study\s*:.*", line, text)
    text = text if replaced else f"{text.rstrip()}\n{line}\n".lstrip()
    try:
        if yaml.safe_load(text) == wanted:
            return text
    except yaml.YAMLError:
        pass  # A layout that one edited line breaks is written anew, without its comments.
    return yaml.safe_dump(wanted, allow_unicode=True, sort_keys=False)


def _commented(settings: Mapping[str, Any]) -> str:
    import yaml

    blocks = []
    for key, value in settings.items():
        style = None if isinstance(value, dict | list) else False
        dumped = yaml.safe_dump(
            {key: value}, default_flow_style=style, allow_unicode=True, sort_keys=False, width=100
        )
        blocks.append(f"# {_COMMENTS[key]}\n{dumped}")
    return "\n".join(blocks)
