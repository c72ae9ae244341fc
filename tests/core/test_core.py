from datetime import date
from pathlib import Path

import pytest

from tempner.core.encodings import detect_encoding
from tempner.core.files import atomic_path, write_if_changed
from tempner.core.periods import Period
from tempner.core.tags import Span, spans_of, tags_of


@pytest.mark.parametrize(
    ("written", "start", "end"),
    [
        (2016, date(2016, 1, 1), date(2016, 12, 31)),
        ("2016-Q1", date(2016, 1, 1), date(2016, 3, 31)),
        ("2016-02", date(2016, 2, 1), date(2016, 2, 29)),
        ({"name": 1, "start": 1790, "end": "1829-06"}, date(1790, 1, 1), date(1829, 6, 30)),
        ({"name": "early", "end": date(2013, 5, 2)}, None, date(2013, 5, 2)),
    ],
)
def test_periods(written, start, end):
    period = Period.model_validate(written)
    assert (period.start, period.end) == (start, end)


def test_a_period_holds_only_dates_that_lie_wholly_inside():
    may = Period.model_validate("2014-05")
    dates = ["2014-05-01", "2014-05-31", "2014-05", "2014", "2014-06-01"]
    assert [may.holds(when) for when in dates] == [True, True, True, False, False]


def test_a_stray_inside_tag_opens_an_entity():
    spans = spans_of(["I-A", "I-A", "I-B", "B-B", "O", "I-B"])
    assert spans == [Span(0, 2, "A"), Span(2, 3, "B"), Span(3, 4, "B"), Span(5, 6, "B")]
    assert tags_of(spans, 6) == ("B-A", "I-A", "B-B", "B-B", "O", "B-B")


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other():
    def write_half():
        with atomic_path(Path("table")) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    assert write_if_changed(Path("table"), "old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert not write_if_changed(Path("table"), "old")
    assert list(Path().iterdir()) == [Path("table")]


def test_ascii_is_read_as_utf8_which_a_stream_may_turn_into():
    assert detect_encoding(b'{"text": "plain words"}\n' * 50) == "utf-8"
