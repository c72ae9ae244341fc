from dataclasses import replace

from tempner.experiments.catalogue import OUTPUTS
from tempner.study.phases import PhaseInputs
from tempner.study.strategies.labelling import labelling
from tests import tiny


def test_each_method_buys_its_budget_of_later_labels_and_trains_anew():
    plan = tiny.prepared(experiments=["labelling"], labelling={"budgets": [100, 200]})
    results = tiny.train_all(plan)
    tokens = {run.name: tiny.metrics(run.folder)["train_tokens"] for run in plan.runs}
    known = tokens.pop("labelling_start")
    for name, count in tokens.items():
        assert abs(count - known - int(name.rpartition("_")[2])) < 20, name
    curves = OUTPUTS["labelling"].table(results).frame
    assert curves["budget_tokens"].tolist() == [0, 100, 200] * 2
    assert curves["f1"].nunique() > 2
    pairs = OUTPUTS["labelling_comparisons"].table(results).frame
    assert [name.removeprefix("labelling_") for name in pairs["baseline"]] == [
        "random_100",
        "random_200",
        "random_200",
    ]


def test_least_confidence_is_a_further_rival_and_renames_no_other_run():
    settings = {"budgets": [100], "least_confidence": True}
    plan = tiny.prepared(experiments=["labelling"], labelling=settings)
    results = tiny.train_all(plan)
    start, rival = (
        tiny.metrics(tiny.run(plan, f"labelling_{name}").folder)["train_tokens"]
        for name in ("start", "least_confidence_100")
    )
    assert 90 < rival - start <= 100
    curves = OUTPUTS["labelling"].table(results).frame
    assert curves["method"].unique().tolist() == ["random", "select", "least_confidence"]
    pairs = OUTPUTS["labelling_comparisons"].table(results).frame
    assert pairs["baseline"].tolist() == ["labelling_random_100", "labelling_least_confidence_100"]
    plain = tiny.prepared(experiments=["labelling"], labelling={"budgets": [100]})
    assert {run.folder for run in plain.runs} < {run.folder for run in plan.runs}


def test_random_sentences_come_from_more_documents_than_random_labels_do():
    pool = [
        replace(tiny.document("a b c d e", f"{article}#{sentence}"), parent=str(article))
        for article in range(50)
        for sentence in range(10)
    ]

    def bought(method, seed=1):
        [phase] = labelling((), ("later",), method, 100)
        inputs = PhaseInputs(lambda _: pool, "tokens", seed, list)
        return [example.document for example in phase.data.examples(inputs)]

    whole, sentences = bought("random"), bought("random_sentences")
    assert len(whole) == len(sentences) == 20
    assert len({sentence.parent for sentence in whole}) == 2
    assert len({sentence.parent for sentence in sentences}) > 10
    assert sentences != bought("random_sentences", seed=2)


def test_selected_labels_are_compared_with_as_many_random_sentences_and_twice_as_many():
    settings = {"budgets": [100, 200], "random_sentences": True}
    results = tiny.train_all(tiny.prepared(experiments=["labelling"], labelling=settings))
    pairs = OUTPUTS["labelling_comparisons"].table(results).frame.tail(3)
    assert list(zip(pairs["strategy"], pairs["baseline"], strict=True)) == [
        ("labelling_select_100", "labelling_random_sentences_100"),
        ("labelling_select_200", "labelling_random_sentences_200"),
        ("labelling_select_100", "labelling_random_sentences_200"),
    ]
