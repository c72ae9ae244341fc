"""The text of a new study's file, and of the `config.yaml` that selects it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from tempner.core.errors import TempnerError
from tempner.study.json_schema import SCHEMA_FILE
from tempner.study.loading import CONFIG_FILE, read_yaml

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
_COMMENTS = {
    "corpus": "Any flag of `tempner convert` can stand here, as in `date_field: posted`.",
    "train_periods": "Old to new, each like 2019, 2019-Q2, 2019-05, or with name, start and end.",
    "test_period": "A quarter of it chooses the best epoch; the rest is the test set.",
    "per_period": "`smallest` samples each period down to one size; `all` keeps every document.",
    "embeddings": "Such as glove-twitter, roberta-base, mbert, or characters (no download).",
    "experiments": "`backtest` measures decay. Also: ensemble, labelling, controls and more.",
    "seeds": "Each score is the mean of this many runs.",
}


def name_from(path: Path) -> str:
    stem = path.resolve().name.partition(".")[0]
    return "-".join(re.findall("[a-z0-9]+", stem.lower())) or "corpus"


def new_study_file(name: str, force: bool) -> Path:
    if not _NAME.fullmatch(name):
        raise TempnerError(
            f"{name!r} cannot name a study", remedy="Use letters, digits, - and _ only."
        )
    target = CONFIG_FILE.parent / "studies" / f"{name}.yaml"
    if target.exists() and not force:
        remedy = (
            "Move its periods on with --update, choose another name with --name, "
            "or overwrite it with --force."
        )
        raise TempnerError("already exists", where=target, remedy=remedy)
    return target


def config_selecting(name: str) -> str:
    """`config.yaml` with this study selected, and the user's other lines kept."""
    line = yaml.safe_dump({"study": name}).strip()
    if not CONFIG_FILE.is_file():
        return f"# The selected study, a file in config/studies.\n{line}\n"
    wanted = read_yaml(CONFIG_FILE) | {"study": name}
    text = CONFIG_FILE.read_text(encoding="utf-8-sig", errors="replace")
    text, replaced = re.subn(r"(?m)^study\s*:.*", line, text)
    text = text if replaced else f"{text.rstrip()}\n{line}\n".lstrip()
    try:
        if yaml.safe_load(text) == wanted:
            return text
    except yaml.YAMLError:
        pass  # A layout that one edited line breaks is written anew, without its comments.
    return yaml.safe_dump(wanted, allow_unicode=True, sort_keys=False)


def commented(settings: Mapping[str, Any]) -> str:
    blocks = [f"# yaml-language-server: $schema=../{SCHEMA_FILE.name}\n"]
    for key, value in settings.items():
        style = None if isinstance(value, dict | list) else False
        dumped = yaml.safe_dump(
            {key: value}, default_flow_style=style, allow_unicode=True, sort_keys=False, width=100
        )
        blocks.append(f"# {_COMMENTS[key]}\n{dumped}")
    return "\n".join(blocks)
