"""Edits of a study's file that leave every other character as the user wrote it."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from tempner.core.errors import TempnerError
from tempner.core.periods import Period
from tempner.study.loading import read_yaml
from tempner.study.updating import as_setting

_Edit = tuple[int, int, str]
"""The text that replaces a range of characters."""


def moved_on(file: Path, periods: Sequence[Period], paths: Sequence[Path]) -> bytes:
    """The file with `periods` after its own, the last as test period, and `paths` in its corpus."""
    settings, content = read_yaml(file), file.read_bytes()
    encoding = yaml.reader.Reader(content).encoding or "utf-8"
    text = content.decode(encoding)
    wanted, edits = dict(settings), []
    if periods:
        *added, test = [settings["test_period"], *map(as_setting, periods)]
        wanted |= {"train_periods": [*settings["train_periods"], *added], "test_period": test}
    if names := [path.as_posix() for path in paths]:
        present = settings["corpus"]["paths"]
        listed = [*([present] if isinstance(present, str) else present), *names]
        wanted["corpus"] = settings["corpus"] | {"paths": listed}
    try:
        root = _children(yaml.compose(text, yaml.SafeLoader))
        if periods:
            edits += [_append(text, root["train_periods"], added)]
            edits += _replace(root["test_period"], test)
        if names:
            edits += [_append(text, _children(root["corpus"])["paths"], names)]
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        if yaml.safe_load(text) == wanted:
            return text.encode(encoding)
    except (KeyError, yaml.YAMLError):
        pass  # An alias or a merge key stands in the way.
    changed = "; ".join(f"{k}: {_inline(v)}" for k, v in wanted.items() if v != settings[k])
    raise TempnerError("is laid out too unusually to edit", where=file, remedy=f"Set {changed}")


def _children(node: yaml.Node | None) -> dict[str, yaml.Node]:
    return {key.value: value for key, value in node.value} if node else {}


def _inline(value: Any) -> str:
    listed = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=sys.maxsize
    )
    return listed.strip()[1:-1]


def _end(node: yaml.Node) -> int:
    """A block's own end lies past the comments that follow it."""
    if isinstance(node, yaml.MappingNode) and not node.flow_style:
        return _end(node.value[-1][1])
    return int(node.end_mark.index)


def _append(text: str, node: yaml.Node, values: Sequence[Any]) -> _Edit:
    items = [_inline(value) for value in values]
    if isinstance(node, yaml.ScalarNode):
        return node.start_mark.index, _end(node), f"[{', '.join([_inline(node.value), *items])}]"
    assert isinstance(node, yaml.SequenceNode)
    end = _end(node.value[-1])
    if node.flow_style:
        return end, end, "".join(f", {item}" for item in items)
    end += len((text[end:].splitlines() or [""])[0])  # A comment stays with its line.
    newline = "\r\n" if "\r\n" in text else "\n"
    dash = text.rindex("-", 0, node.value[0].start_mark.index)
    indent = " " * (dash - text.rfind("\n", 0, dash) - 1)
    return end, end, "".join(f"{newline}{indent}- {item}" for item in items)


def _replace(node: yaml.Node, value: Any) -> list[_Edit]:
    if isinstance(node, yaml.MappingNode) and not node.flow_style:
        parts = value if isinstance(value, dict) else dict.fromkeys(_children(node), value)
        return [edit for key, old in _children(node).items() for edit in _replace(old, parts[key])]
    return [(node.start_mark.index, _end(node), _inline(value))]
