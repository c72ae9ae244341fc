import pytest

from tempner.core.errors import TempnerError
from tempner.corpus.annotations.dates import date_in_name
from tests.corpus.files import column, jsonl, read, tweet_id

WORD = {"tokens": ["hi"], "tags": ["O"]}


def dates(tmp_path, *values, **options):
    content = jsonl(*(WORD | {"date": value} for value in values))
    return column(read(tmp_path / "a.jsonl", content, **options), "date")


@pytest.mark.parametrize(
    "value",
    [
        "2019-03-14",
        " 2019/3/14 ",
        "2019-03-14T23:59:00-08:00",
        "Thu Mar 14 10:00:00 +0000 2019",
        "Thu, 14 Mar 2019 10:00:00 GMT",
        "March 14th, 2019",
        "14-Mar-2019",
        "14.03.2019",
        "3/14/2019 10:00 PM",
        20190314,
        1552557600,
        1552557600.5,
        "1552557600000",
    ],
)
def test_one_day_in_many_spellings(tmp_path, value):
    assert dates(tmp_path, value) == ["2019-03-14"]


def test_a_date_is_no_more_precise_than_its_source(tmp_path):
    found = dates(tmp_path, 2019, "2019-03", "March 2019", "03/2019")
    assert found == ["2019", "2019-03", "2019-03", "2019-03"]


@pytest.mark.parametrize(
    "value", ["2019-02-30", "soon", "March 14", 2019.5, True, "2019-00", [2019]]
)
def test_what_is_no_date_is_refused(tmp_path, value):
    with pytest.raises(TempnerError, match=r"a\.jsonl:2: .* is not a date"):
        dates(tmp_path, "2019", value)


def test_the_whole_file_shows_the_order(tmp_path):
    assert dates(tmp_path, "03/04/2019", "25/04/2019")[0] == "2019-04-03"
    assert dates(tmp_path, "03/04/2019", "04/25/2019")[0] == "2019-03-04"
    assert dates(tmp_path, "03/04/2019", date_order="month-first") == ["2019-03-04"]
    with pytest.raises(TempnerError, match=r"'03/04/2019'.*--date-order"):
        dates(tmp_path, "03/04/2019")
    with pytest.raises(TempnerError, match=r"'04/25/2019' starts with the month, but '25/04/2019'"):
        dates(tmp_path, "25/04/2019", "04/25/2019")


def test_a_short_year_needs_a_pattern(tmp_path):
    with pytest.raises(TempnerError, match=r"century.*--date-format"):
        dates(tmp_path, "14/03/19")
    assert dates(tmp_path, "14/03/19", date_format="%d/%m/%y") == ["2019-03-14"]


def test_a_field_outranks_a_tweet_id_which_outranks_the_name(tmp_path):
    rows = [{"id": tweet_id(2016), "date": "2015"}, {"id": tweet_id(2016, 1)}, {"id": 3}]
    corpus = read(tmp_path / "posts_2017-05.jsonl", jsonl(*(WORD | row for row in rows)))
    assert column(corpus, "date") == ["2015", "2016-07-01", "2017-05"]


def test_names_with_no_single_date():
    assert date_in_name("2014/part1.conll") == "2014"
    assert date_in_name("2014-2019.conll") is None
    assert date_in_name("batch120145.conll") is None


def test_an_undated_document_among_dated_ones_is_refused(tmp_path):
    with pytest.raises(TempnerError, match=r"a\.jsonl:2: this document has no date"):
        dates(tmp_path, "2019", None)
    assert dates(tmp_path, "2019", None, skip_invalid=True) == ["2019"]
