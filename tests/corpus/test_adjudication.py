import json

import pytest

from tempner.core.errors import TempnerError
from tests.corpus.files import entities, jsonl, noted, read, write

NAMES = ["Ana", "Velo", "Orn", "Quib"]


def rows(*types, **more):
    return [
        {"id": n, "date": "2019", "text": name, "label": [[0, len(name), kind]], **more}
        for n, (name, kind) in enumerate(zip(NAMES, types, strict=False))
    ]


def test_the_more_accurate_annotator_wins(tmp_path):
    write(tmp_path / "first.jsonl", jsonl(*rows("PER", "ORG", "ORG", "PER")))
    write(tmp_path / "second.jsonl", jsonl(*rows("PER", "LOC", "LOC", "PER")))
    questions = write(tmp_path / "questions.jsonl", jsonl(*rows("PER", "LOC")))
    corpus = read(tmp_path, test_questions=questions)
    assert entities(corpus) == [["Ana/PER"], ["Velo/LOC"], ["Orn/LOC"], ["Quib/PER"]]
    assert corpus.details["annotator_agreement"] == [{"documents": 4, "agreed": 2, "agreement": 50}]
    assert [
        (row["annotator"], row["test_questions"], row["accuracy"])
        for row in corpus.details["annotator_accuracy"]
    ] == [("first.jsonl", 2, 50), ("second.jsonl", 2, 100)]
    assert noted(corpus, "settled by accuracy") == 1


def test_without_test_questions_the_majority_wins_and_a_tie_is_said(tmp_path):
    votes = rows("ORG", "ORG", annotator="a") + rows("PER", "LOC", annotator="b")
    corpus = read(tmp_path / "a.jsonl", jsonl(*votes, *rows("PER", annotator="c")))
    assert entities(corpus) == [["Ana/PER"], ["Velo/LOC"]]
    assert (noted(corpus, "by majority"), noted(corpus, "by agreement")) == (1, 1)
    corpus = read(tmp_path / "a.jsonl", jsonl(*votes))
    assert entities(corpus) == [["Ana/ORG"], ["Velo/ORG"]]
    assert noted(corpus, "order alone") == 2


def test_label_studio_ground_truth_is_a_test_question(tmp_path):
    def vote(who, kind, **more):
        value = {"start": 0, "end": 3, "labels": [kind]}
        return {"completed_by": who, "result": [{"value": value}], **more}

    first = [vote(1, "ORG"), vote(2, "PER"), vote(9, "PER", ground_truth=True)]
    second = [vote(3, "PER", was_cancelled=True), vote(1, "ORG"), vote(2, "LOC")]
    tasks = [
        {"id": 1, "data": {"text": "Ana"}, "annotations": first},
        {"id": 2, "data": {"text": "Orn"}, "annotations": second},
        {"id": 3, "data": {"text": "Velo"}, "annotations": []},
    ]
    corpus = read(tmp_path / "a.json", json.dumps(tasks))
    assert entities(corpus) == [["Ana/PER"], ["Orn/LOC"]]
    assert (noted(corpus, "skipped"), noted(corpus, "nobody annotated")) == (1, 1)


def test_one_annotator_gives_no_tables_and_a_repeated_row_is_counted(tmp_path):
    corpus = read(tmp_path / "a.jsonl", jsonl(*rows("ORG"), *rows("PER")))
    assert (entities(corpus), corpus.details) == ([["Ana/PER"]], {})
    assert noted(corpus, "replaced by a later one") == 1


def test_test_questions_must_occur_in_the_corpus(tmp_path):
    questions = write(tmp_path / "q.jsonl", jsonl({"text": "other", "label": []}))
    with pytest.raises(TempnerError, match="no test question"):
        read(tmp_path / "a.jsonl", jsonl(*rows("PER")), test_questions=questions)
