"""Progress on standard error: bars on a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from rich import progress
from rich.console import Console, RenderableType
from rich.text import Text

from tempner.core.activities import current_activity
from tempner.core.errors import printable

if TYPE_CHECKING:
    from tempner.taggers.running import Progress

_FIRST_LINE_SECONDS = 10.0
_LATER_LINE_SECONDS = 30.0
_LONGEST_NAME = 50


class _TimeLeftColumn(progress.ProgressColumn):
    def render(self, task: progress.Task) -> Text:
        return Text(_time_left(task) or "")


class Bars(progress.Progress):
    """A bar for each run of a tagger, above the name of any other long step."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        super().__init__(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            _TimeLeftColumn(),
            console=console,
            transient=True,
            disable=not console.is_interactive,
        )
        self._from_cache: Counter[progress.TaskID] = Counter()

    def start_tagging(self, name: str, total: int | None) -> "Progress":
        """Add a bar, and return what moves it on."""
        task_id = self.add_task(printable(name[:_LONGEST_NAME]), total=total)
        started, tagged = self.get_time(), 0

        def advance(done: int, cached: int) -> None:
            nonlocal tagged
            tagged += done - cached
            self._from_cache[task_id] += cached
            self.advance(task_id, done)
            # Answers come in bursts, so the recent speed, which Rich goes by, is far too high.
            if total is not None and tagged:
                now, waiting = self.get_time(), total - tagged - self._from_cache[task_id]
                self.update(task_id, ends_at=now + waiting * (now - started) / tagged)

        return advance

    def get_renderables(self) -> Iterable[RenderableType]:
        """Yield what a terminal shows."""
        yield from super().get_renderables()
        if activity := _activity_line():
            yield Text(activity)

    def status(self) -> str | None:
        """Return what is being done, in a line, if that is known."""
        if activity := _activity_line():
            return activity
        if not self.tasks or self.tasks[-1].finished:
            return None
        task = self.tasks[-1]
        of_total = "" if task.total is None else f" of {int(task.total):,}"
        line = f"{task.description}: {int(task.completed):,}{of_total} texts"
        left = _time_left(task)
        return f"{line}, {left}" if left else line

    def totals(self) -> Iterator[str]:
        """Yield a line for each bar, with how many of its texts came from the cache."""
        for task in self.tasks:
            cached = self._from_cache[task.id]
            line = f"{task.description}: {int(task.completed) - cached:,} texts tagged"
            yield f"{line}, {cached:,} from the cache" if cached else line


@contextmanager
def showing_progress() -> Iterator[Bars]:
    """Yield bars that are shown during the block. One that ends within seconds logs nothing."""
    bars, ended = Bars(), threading.Event()
    logger = threading.Thread(target=_log_until, args=(ended, bars), daemon=True)
    if bars.disable:
        logger.start()
    try:
        with bars:
            yield bars
    finally:
        ended.set()
        if bars.disable:
            logger.join()
    for line in bars.totals():
        print(line, file=sys.stderr)


def _log_until(ended: threading.Event, bars: Bars) -> None:
    started, pause = time.monotonic(), _FIRST_LINE_SECONDS
    while not ended.wait(pause):
        line = bars.status() or f"Working ({_clock(time.monotonic() - started)})"
        print(line, file=sys.stderr, flush=True)
        pause = _LATER_LINE_SECONDS


def _time_left(task: progress.Task) -> str | None:
    if "ends_at" not in task.fields:
        return None
    seconds = task.fields["ends_at"] - task.get_time()
    return f"about {_clock(seconds)} left" if seconds >= 1 else None


def _activity_line() -> str | None:
    activity = current_activity()
    if activity is None:
        return None
    return f"{printable(activity.name)} ({_clock(time.monotonic() - activity.started)})"


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=int(seconds))
