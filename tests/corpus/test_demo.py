import pytest

from tempner.corpus.datasets.demo import DemoSettings, generate_annotations


def overlap_with_2019(drift):
    names = {str(year): set() for year in range(2014, 2020)}
    for row in generate_annotations(DemoSettings(drift=drift)):
        names[row["date"][:4]] |= {row["text"][start:end] for start, end, _ in row["label"]}
    latest = names.pop("2019")
    return [len(found & latest) / len(latest) for found in names.values()]


def test_names_turn_over_only_with_drift():
    drifting, steady = overlap_with_2019(0.3), overlap_with_2019(0)
    assert drifting == sorted(drifting)
    assert drifting[-1] > 2 * drifting[0]
    assert steady == pytest.approx([steady[0]] * 5, abs=0.06)


def test_the_seed_decides_the_text():
    first, again, other = (list(generate_annotations(DemoSettings(seed=s))) for s in (1, 1, 2))
    assert first == again != other
