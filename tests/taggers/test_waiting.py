"""Progress on standard error, with a terminal and without."""

import json
import threading
from pathlib import Path

import pytest

from tempner.cli import waiting
from tempner.core.activities import current_activity, doing
from tests.streams import saved, tempner, tweets

# It answers only when the log has had a line about it.
WAITS_FOR_A_LINE = """
import sys, time
def tag(texts):
    deadline = time.monotonic() + 60
    while b"texts" not in sys.stderr.buffer.getvalue() and time.monotonic() < deadline:
        time.sleep(0.01)
    return [[(0, 1, "PER")] for _ in texts]
"""


def test_a_log_gets_lines_and_the_json_gets_none(monkeypatch):
    monkeypatch.setattr(waiting, "_FIRST_LINE_SECONDS", 0)
    monkeypatch.setattr(waiting, "_LATER_LINE_SECONDS", 0.01)
    Path("slow.py").write_text(WAITS_FOR_A_LINE)
    rows = tweets(5)
    threads = set(threading.enumerate())
    result = tempner("audit", "py:slow.py:tag", saved(rows), "--json", "--no-cache")
    assert json.loads(result.stdout)["tagger"] == "py:slow.py:tag"
    assert f"py:slow.py:tag: 0 of {len(rows)} texts\n" in result.stderr
    assert "\x1b" not in result.stderr
    assert set(threading.enumerate()) <= threads


def test_a_short_command_logs_only_its_totals(capsys):
    with waiting.showing_progress() as bars:
        bars.start_tagging("mine", 3)(3, 1)
    assert capsys.readouterr().err.strip() == "mine: 2 texts tagged, 1 from the cache"


def test_the_innermost_step_is_named_until_it_ends_or_fails():
    bars = waiting.Bars()
    with doing("Reading"):
        with pytest.raises(ZeroDivisionError), doing("Training"):  # noqa: PT012
            assert bars.status().startswith("Training (0:")
            raise ZeroDivisionError
        assert bars.status().startswith("Reading (0:")
    assert current_activity() is bars.status() is None


def test_a_terminal_shows_bars_and_the_step(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with waiting.showing_progress() as bars, doing("Training a shadow"):
        bars.start_tagging("mine", 8)(3, 0)
        bars.refresh()
    shown = capsys.readouterr()
    assert "3/8" in shown.err
    assert "Training a shadow" in shown.err
    assert not shown.out


def test_the_time_left_goes_by_the_whole_run_and_not_by_the_last_burst():
    bars, now = waiting.Bars(), 0.0
    bars.get_time = lambda: now
    advance = bars.start_tagging("slow", 5000)
    advance(1000, 1000)
    assert bars.status() == "slow: 1,000 of 5,000 texts"
    now = 90.0
    for _ in range(1000):
        now += 0.0001
        advance(1, 0)
    assert bars.status() == "slow: 2,000 of 5,000 texts, about 0:04:30 left"
    now += 60
    assert bars.status() == "slow: 2,000 of 5,000 texts, about 0:03:30 left"
    now += 600
    assert bars.status() == "slow: 2,000 of 5,000 texts"
