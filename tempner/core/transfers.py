"""One file over HTTP, tried again after a passing fault, with its progress on stderr."""

import sys
import time
from pathlib import Path

_TIMEOUT_SECONDS = 30
_PAUSES_SECONDS = (1, 3)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_REPORT_SECONDS = 2
DOWNLOADING = "downloading "
"""How a line of progress starts."""


class TransferError(Exception):
    """Its text is the last attempt's reason."""


def download(name: str, url: str, target: Path) -> None:
    import pooch

    for pause in (*_PAUSES_SECONDS, None):
        get = pooch.HTTPDownloader(_Progress(name), chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
        try:
            get(url, str(target), None)
        except OSError as error:
            if error.errno is not None:  # The disk's fault; those of `requests` have no number.
                raise
            response = getattr(error, "response", None)
            reason = type(error).__name__ if response is None else f"HTTP {response.status_code}"
            # A faulty address raises a ValueError too.
            lasting = isinstance(error, ValueError) or (
                response is not None and response.status_code not in _PASSING_STATUSES
            )
            if lasting or pause is None:
                raise TransferError(reason) from error
            print(f"{DOWNLOADING}{name} again, after {reason}", file=sys.stderr)
            time.sleep(pause)
        else:
            return


class _Progress:
    """What pooch asks of a progress bar. Lines, unlike a bar, can be read in a job's log too."""

    def __init__(self, name: str) -> None:
        self.total = 0
        self._name, self._done, self._reported = name, 0, time.monotonic()
        self._end = ""

    def update(self, size: int) -> None:
        self._done += size
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            self._reported, self._end = time.monotonic(), "\r" if sys.stderr.isatty() else "\n"
            # The total is that of the compressed file, if the server compresses as it sends.
            whole = f" of {self.total / 1e6:,.0f}" if self._done <= self.total else ""
            line = f"{DOWNLOADING}{self._name}: {self._done / 1e6:,.0f}{whole} MB"
            print(line, end=self._end, file=sys.stderr, flush=True)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        if self._end == "\r":
            print(file=sys.stderr)
