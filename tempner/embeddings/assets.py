"""The manifest that makes a folder of vectors, weights or features known by its content."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tempner.core.files import damaged, digest, files_under, hash_file, read_json, write_json

FORMAT_VERSION = 1


def seal(folder: Path, source: Mapping[str, object]) -> None:
    files = {file.relative_to(folder).as_posix(): file for file in files_under(folder)}
    manifest = {
        "format_version": FORMAT_VERSION,
        "content": digest({name: hash_file(file) for name, file in files.items()}),
        "bytes": {name: file.stat().st_size for name, file in files.items()},
        "source": {name: str(value) for name, value in source.items()},
    }
    write_json(folder / "manifest.json", manifest)


def read_manifest(folder: Path) -> dict[str, Any]:
    """Checks sizes only: hashing gigabytes in every job would cost more than training."""
    manifest = read_json(folder / "manifest.json", newest_format=FORMAT_VERSION)
    for name, size in manifest["bytes"].items():
        found = (folder / name).stat().st_size if (folder / name).is_file() else 0
        if found != size:
            raise damaged(folder / name, f"it has {found:,} bytes, not {size:,}")
    return manifest
