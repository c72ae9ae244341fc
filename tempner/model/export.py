"""A model and all that it reads, in one folder that can be moved anywhere."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from tempner.core.files import atomic_path, write_json, write_text
from tempner.core.manifests import MANIFEST, check_folder, describe_folder
from tempner.embeddings import encoders
from tempner.model.storage import DESCRIPTION, WEIGHTS, find_assets, read_description


def export_model(
    run_folder: Path, target: Path, extra_files: Mapping[str, str] | None = None
) -> None:
    description = read_description(run_folder)
    with atomic_path(target) as scratch:
        scratch.mkdir()
        shutil.copyfile(run_folder / WEIGHTS, scratch / WEIGHTS)
        for kind, source in find_assets(run_folder).items():
            copy = scratch / kind
            if kind == "encoder" and description["settings"]["tuned_encoder"]:
                # The model holds its own weights, and needs only the tokeniser and the config.
                unneeded = shutil.ignore_patterns(encoders.WEIGHTS, MANIFEST)
                shutil.copytree(source, copy, ignore=unneeded)
                describe_folder(copy, check_folder(source)["source"])
            else:
                shutil.copytree(source, copy, copy_function=shutil.copyfile)
            content = check_folder(copy)["content"]
            description["assets"][kind] = {"path": kind, "content": content}
        write_json(scratch / DESCRIPTION, description)
        for name, text in (extra_files or {}).items():
            write_text(scratch / name, text)
