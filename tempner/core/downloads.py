"""Published files: from the folders of TEMPNER_MIRROR, else the cache, else the network."""

import os
from collections.abc import Callable
from pathlib import Path

from tempner.core.errors import TempnerError
from tempner.core.files import atomic_path, hash_file

_TIMEOUT_SECONDS = 30

Inspection = Callable[[Path], str | None]
"""Says what is wrong with a file, or None if it is whole."""


def find_in_mirror(name: str) -> Path | None:
    folders = filter(None, os.environ.get("TEMPNER_MIRROR", "").split(os.pathsep))
    files = (Path(folder).expanduser() / name for folder in folders)
    return next((file for file in files if file.is_file()), None)


def cache_folder() -> Path:
    import pooch  # It brings in `requests`, which a dry run should not wait for.

    return Path(os.environ.get("TEMPNER_CACHE") or pooch.os_cache("tempner")).expanduser()


def fetch(
    name: str, url: str, sha256: str | None = None, *, inspect: Inspection | None = None
) -> Path:
    """A local copy of `url`, checked against `sha256` and by `inspect` where they are given."""

    def verify(file: Path, shown: object) -> None:
        if sha256 is not None and (found := hash_file(file)) != sha256:
            fault: str | None = f"its SHA-256 is {found}, not {sha256}"
        else:
            fault = inspect(file) if inspect else None
        if fault:
            raise TempnerError(
                f"is damaged, cut off or another release ({fault})",
                where=shown,
                remedy=_by_hand(name, url),
            )

    target = find_in_mirror(name) or cache_folder() / name
    if target.is_file():
        verify(target, target)
    else:
        with atomic_path(target) as scratch:
            _download(name, url, scratch)
            verify(scratch, f"the download of {name}")
    return target


def fetch_unpinned(url: str, member: str | None = None) -> Path:
    """A file that the user names by its address. In a mirror, its unpacked `member` will do."""
    unpacked = find_in_mirror(member) if member else None
    return unpacked or fetch(url.rsplit("/", 1)[-1], url)


def _download(name: str, url: str, scratch: Path) -> None:
    import pooch

    try:
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=1 << 20)(url, str(scratch), None)
    except OSError as error:
        if error.errno is not None:  # The disk's fault; those of `requests` have no number.
            raise
        response = getattr(error, "response", None)
        reason = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        raise TempnerError(
            f"{name} could not be downloaded in full ({reason})", remedy=_by_hand(name, url)
        ) from error


def _by_hand(name: str, url: str) -> str:
    return (
        f"Get {url} and save it as {name} in a folder that TEMPNER_MIRROR names, "
        f"or in {cache_folder()}."
    )
