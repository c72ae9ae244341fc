import pytest

from tempner.core.document import Document
from tempner.core.errors import TempnerError
from tempner.core.periods import Period
from tempner.corpus.checks import check_corpus
from tempner.corpus.proposing import propose_embedding, propose_periods

TRAINING, TEST = [Period.model_validate(year) for year in (2017, 2018)], Period.model_validate(2019)


def posts(date, count=200, kind="LOC", **more):
    return [
        Document(f"{date}/{n}", date, ("Velo", f"{date}x{n}"), (f"B-{kind}", "O"), **more)
        for n in range(count)
    ]


def said(date, text, origin):
    words = tuple(text.split())
    return Document(origin, date, words, ("O",) * len(words), origin=origin)


def findings(documents, text_until=None):
    return check_corpus(documents, TRAINING, TEST, text_until or {}).to_json()["warnings"]


SOUND = posts("2017") + posts("2018") + posts("2019")


def test_a_sound_corpus_is_counted_without_warnings():
    report = check_corpus(SOUND, TRAINING, TEST, {"old": "2018-12"}).to_json()
    assert report["warnings"] == []
    assert report["periods"] == [
        {"period": year, "documents": 200, "tokens": 400, "entities": {"LOC": 200}}
        for year in ("2017", "2018", "2019")
    ]


@pytest.mark.parametrize(
    ("documents", "level", "words"),
    [
        (SOUND[:400], "error", "2019 holds no documents"),
        ([*SOUND[:400], said("2019", "hi", "a:1")], "error", "2019 holds no entities"),
        (SOUND[:450], "warning", "Thin periods"),
        (SOUND + posts("2018-05", 201), "warning", "2018 has 802 tokens and 2017 has 400"),
        (SOUND + posts("2019-05", 1, "ORG"), "warning", "ORG is missing from 2017, 2018"),
        (SOUND[:400] + posts("2019", source="news"), "warning", "0% of 2017 and 100% of 2019"),
        (SOUND + posts("2020", 3), "warning", "3 of 603 documents lie in no period"),
    ],
)
def test_each_fault_gives_its_one_finding(documents, level, words):
    (finding,) = findings(documents)
    assert finding["level"] == level
    assert words in finding["message"]


def test_duplicates_are_shown_with_both_places():
    repeated = [
        said("2017", "Orn won", "a:1"),
        said("2018", "orn won !", "a:2"),
        said("2019", "$RESERVED$ $MENTION$ : Orn won", "a:3"),
    ]
    leak, across = findings(SOUND + repeated)
    assert "between training and test" in leak["message"]
    assert across["examples"] == ["a:2 'orn won !' = a:1"]


def test_an_embedding_that_saw_the_test_period():
    (finding,) = findings(SOUND, {"old": "2018", "new": "2019-01"})
    assert "embedding new" in finding["message"]


def test_an_undated_corpus_is_counted_by_its_splits():
    documents = posts(None, 3, split="train") + posts(None, 2, split="validation")
    report = check_corpus(documents, [Period(name="train")], Period(name="test"), {"a": "2019"})
    assert [(row.period, row.documents) for row in report.periods] == [("train", 3), ("test", 2)]
    assert not any("embedding" in finding.message for finding in report.warnings)


def dated(counts):
    return [document for date, count in counts.items() for document in posts(date, count)]


def test_periods_come_in_the_coarsest_unit_that_gives_three():
    assert propose_periods(SOUND) == ["2017", "2018", "2019"]
    months = dated({f"2019-{month:02}-15": 5 for month in range(1, 13)})
    assert propose_periods(months) == ["2019-Q1", "2019-Q2", "2019-Q3", "2019-Q4"]


def test_thin_and_many_periods_are_joined():
    thin_start = propose_periods(dated({"2011": 1, "2012": 30, "2013": 30, "2014": 30}))
    assert thin_start == [{"name": "2011 to 2012", "start": "2011", "end": "2012"}, "2013", "2014"]
    century = dated({str(year): 2 for year in range(1800, 1900)})
    periods = [Period.model_validate(period) for period in propose_periods(century)]
    assert 5 <= len(periods) <= 7
    assert all(sum(period.holds(d.date) for period in periods) == 1 for d in century)


def test_one_date_gives_no_study():
    with pytest.raises(TempnerError, match="do not give two periods"):
        propose_periods(posts("2019"))


@pytest.mark.parametrize(
    ("text", "embedding"),
    [("off to #Velo", "glove-twitter"), ("off to Velo", "glove-6b-100d"), ("nach Velo", "mbert")],
)
def test_the_embedding_fits_the_text(text, embedding):
    assert propose_embedding([said("2019", text, "a:1")]) == embedding
