import pytest

from tempner.study.phases import PhaseInputs, RandomSample, StrategySettings, Timeline
from tempner.study.strategies.controls import finetune_random, weighting_random
from tempner.study.strategies.half_life import half_life
from tempner.study.strategies.name_swap import name_swap
from tests import tiny

YEARS = ("2016", "2017", "2018")
PARTS = {year: [tiny.document("a", f"{year}/{n}", year) for n in range(20)] for year in YEARS}


def examples(selection, parts=PARTS, seed=1):
    return selection.examples(PhaseInputs(parts.__getitem__, "documents", seed, list))


def drawn(periods, seed=1):
    return {e.document.id for e in examples(RandomSample(YEARS, YEARS[:periods]), seed=seed)}


def test_random_subsets_are_nested_span_all_periods_and_differ_by_seed():
    assert (len(drawn(1)), len(drawn(2))) == (20, 40)
    assert drawn(1) < drawn(2)
    assert {identifier[:4] for identifier in drawn(1)} == set(YEARS)
    assert drawn(1) != drawn(1, seed=2)


def test_controls_put_a_random_sample_of_equal_size_in_the_latest_periods_place():
    _, tuning = finetune_random(Timeline(YEARS))
    assert {e.document.id for e in examples(tuning.data)} == drawn(1)
    (weighting,) = weighting_random(Timeline(YEARS))
    weights = {e.document.id: e.weight for e in examples(weighting.data)}
    assert sorted(weights.values()) == [1] * 40 + [2] * 20
    assert {identifier for identifier, weight in weights.items() if weight == 2} == drawn(1)


@pytest.mark.parametrize(("years", "ratios"), [(None, [1, 2, 4]), (0.5, [1, 4, 16])])
def test_weights_halve_with_each_half_life_and_average_one(years, ratios):
    (phase,) = half_life(Timeline(YEARS, settings=StrategySettings(half_life_years=years)))
    weights = [e.weight for e in examples(phase.data)][::20]
    assert weights == pytest.approx([3 * ratio / sum(ratios) for ratio in ratios], rel=0.01)


def test_older_sentences_are_copied_with_recent_names_of_the_same_type():
    parts = {
        "old": [tiny.document("Ana/B-PER left Orn/B-LOC for Quibtek/B-ORG"), tiny.document("hi")],
        "new": [tiny.document("Ria/B-PER Dol/I-PER in Telmar/B-LOC")],
    }
    (phase,) = name_swap(Timeline(("old", "new"), settings=StrategySettings(swap_share=1)))
    *originals, copy = (e.document for e in examples(phase.data, parts))
    assert originals == parts["old"] + parts["new"]
    expected = tiny.document("Ria/B-PER Dol/I-PER left Telmar/B-LOC for Quibtek/B-ORG")
    assert (copy.tokens, copy.tags) == (expected.tokens, expected.tags)
