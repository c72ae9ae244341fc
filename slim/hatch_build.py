"""Builds tempner-slim from tempner's own files and its one list of dependencies."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from hatchling.version.core import VersionFile
from packaging.requirements import Requirement

# An sdist cannot reach above its own folder, so it holds tempner's files in this one.
_IN_SDIST = "source"
_HERE = Path(__file__).resolve().parent
_SOURCE = _HERE / _IN_SDIST if (_HERE / "PKG-INFO").is_file() else _HERE.parent
_SETTINGS = tomllib.loads((_SOURCE / "pyproject.toml").read_text(encoding="utf-8"))


class SlimMetadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        """Fill in tempner's metadata, with its heavy dependencies moved into extras."""
        project = _SETTINGS["project"]
        requirements = {Requirement(text).name: text for text in project["dependencies"]}
        extras, heavy = {}, set()
        for extra, names in self.config["extras"].items():
            of_extra = requirements | self.config["wider"].get(extra, {})
            extras[extra] = [of_extra[name] for name in names]
            heavy.update(names)
        extras |= project["optional-dependencies"]
        del extras["dev"]
        metadata["dependencies"] = [
            text for name, text in requirements.items() if name not in heavy
        ]
        metadata["optional-dependencies"] = extras
        for field in ("entry-points", "requires-python", "scripts"):
            metadata[field] = project[field]
        version_file = _SETTINGS["tool"]["hatch"]["version"]["path"]
        metadata["version"] = VersionFile(str(_SOURCE), version_file).read(pattern=True)
        readme = (_SOURCE / project["readme"]).read_text(encoding="utf-8")
        metadata["readme"] = {"content-type": "text/markdown", "text": readme}


class SlimFiles(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add the files that tempner's own wheel has."""
        wheel = _SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]
        places = {package: package for package in wheel["packages"]} | wheel["force-include"]
        if self.target_name == "sdist":
            needed = [*places, "pyproject.toml", _SETTINGS["project"]["readme"]]
            places = {name: f"{_IN_SDIST}/{name}" for name in needed}
        for name, place in places.items():
            build_data["force_include"][str(_SOURCE / name)] = place
