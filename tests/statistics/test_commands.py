"""`tempner score` and `tempner compare`"""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tempner.cli import app
from tempner.core.errors import TempnerError
from tests.experiments.studies import finding, finished_study, yearly_corpus

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"
SAMPLE = "Ann B-PER B-PER\nLee I-PER I-PER\nin O O\nRome B-LOC B-ORG\n\nBo B-PER O\n"


def tempner(*arguments, stdin=None):
    return CliRunner().invoke(app, list(arguments), input=stdin, catch_exceptions=False).stdout


def scored(text, *options):
    Path("predictions").write_bytes(text if isinstance(text, bytes) else text.encode())
    return json.loads(tempner("score", "predictions", "--json", *options))


def write_system(path, found, sentences=40, every=None):
    """One entity a sentence, of which the first `found` are predicted."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    starts = ["-DOCSTART- O O\n\n" if every and n % every == 0 else "" for n in range(sentences)]
    lines = [
        f"{start}x B-PER {'B-PER' if n < found else 'O'}\n\n" for n, start in enumerate(starts)
    ]
    Path(path).write_text("".join(lines))


def compared(*arguments):
    return json.loads(tempner("compare", *arguments, "--json"))


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="needs conlleval's example and its scores")
def test_the_official_example_prints_what_the_official_script_does():
    printed = tempner("score", str(REFERENCE / "conll2000-example-output.txt"))
    assert printed == (REFERENCE / "conll2000-example-scores.txt").read_text()


def test_scores_have_the_official_layout():
    assert tempner("score", "-", stdin=SAMPLE).splitlines() == [
        "processed 5 tokens with 3 phrases; found: 2 phrases; correct: 1.",
        "accuracy:  60.00%; precision:  50.00%; recall:  33.33%; FB1:  40.00",
        "              LOC: precision:   0.00%; recall:   0.00%; FB1:   0.00  0",
        "              ORG: precision:   0.00%; recall:   0.00%; FB1:   0.00  1",
        "              PER: precision: 100.00%; recall:  50.00%; FB1:  66.67  1",
    ]


def test_a_stray_inside_tag_opens_an_entity_unless_strict():
    assert scored("in O O\nRome B-LOC I-LOC\n")["f1"] == 100
    assert scored("in O O\nRome B-LOC I-LOC\n", "--strict")["f1"] == 0


@pytest.mark.parametrize("options", [(), ("--strict",)])
@pytest.mark.parametrize("name", ["Rh-", "-Rh", "<Rh>", "R-h"])
def test_a_type_keeps_its_signs_and_is_no_other_type(name, options):
    scores = scored(f"a B-{name} B-{name}\nb I-{name} I-{name}\n\nc B-{name} B-Rh\n", *options)
    assert {t: row["correct"] for t, row in scores["types"].items()} == {name: 1, "Rh": 0}
    assert scores["f1"] == 50


@pytest.mark.parametrize("boundary", ["", " \t", "-X- O O", "-DOCSTART-", "-DOCSTART- -X- O O"])
def test_no_entity_crosses_a_boundary(boundary):
    assert scored(f"a B-LOC B-LOC\n{boundary}\nb I-LOC I-LOC\n")["gold"] == 2


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE.replace("\n", "\r\n").encode("utf-16"),
        "\ufeff" + SAMPLE.replace(" ", "\t"),
        SAMPLE.replace("in O", "\u00a0 O").replace("Ann", "#A\x85nn"),
        SAMPLE.replace("I-PER I-PER", "E-PER L-PER").replace("B-LOC B-ORG", "S-LOC U-ORG"),
    ],
)
def test_other_spellings_of_one_file_score_the_same(text):
    assert scored(text) == scored(SAMPLE)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("\n\n", [], "predictions: holds no tokens"),
        ("a O O\nb O\n", [], "predictions:2: 'b O' has 2 column"),
        ("Ann B-PER\n", [], "predictions:1: 'Ann' is not a tag"),
        ("a B-PER PER\n", [], "'PER' is not a tag"),
        ("a,O,O\n", [], "two or more are needed"),
        ("a S-PER S-PER\n", ["--strict"], "predictions:1: 'S-PER' is not an IOB2 tag"),
        (SAMPLE, ["--encoding", "runes"], "no encoding 'runes'"),
    ],
)
def test_bad_input_is_refused_with_its_place(text, options, message):
    with pytest.raises(TempnerError, match=message):
        scored(text, *options)


def test_two_files_are_compared_over_their_sentences():
    write_system("a", 40)
    write_system("b", 20)
    found = compared("a", "b")
    assert (found["f1_a"], found["f1_b"]) == (100, pytest.approx(200 / 3))
    assert (found["verdict"], found["documents"]) == ("better", 40)
    # Recall r has the error 0.08; F1 is 2r / (1 + r), whose slope there is 8/9; t is 2.02.
    assert found["ci_high"] - found["delta"] == pytest.approx(100 * 0.08 * 8 / 9 * 2.02, abs=0.5)
    assert compared("b", "a")["verdict"] == "worse"
    assert compared("a", "a")["p"] == 1
    assert "judges that run" in tempner("compare", "a", "b")


def test_marked_documents_are_resampled_whole():
    write_system("a", 40, every=10)
    write_system("b", 20, every=10)
    found = compared("a", "b")
    assert (found["verdict"], found["documents"]) == ("inconclusive", 4)


def write_tweets(path, is_found):
    """Sixty tweets, of which every tenth comes 30 times, as retweets by different users."""
    lines = []
    for number in range(60):
        predicted = "B-PER" if is_found(number) else "O"
        for copy in range(1 if number % 10 else 30):
            words = ["RT", f"@user{copy}", *(f"{word}{number}" for word in "abcd")]
            lines += [*(f"{word} O O" for word in words), f"Name{number} B-PER {predicted}", ""]
    Path(path).write_text("\n".join(lines))


def test_retweets_seldom_decide_between_equal_systems():
    draw, verdicts = random.Random(0).random, []
    for _ in range(40):
        for side in "ab":
            write_tweets(side, lambda _: draw() < 0.8)
        found = compared("a", "b")
        verdicts.append(found["verdict"])
    print(f"Of 40 comparisons, {40 - verdicts.count('inconclusive')} had a false verdict.")
    assert verdicts.count("inconclusive") >= 38
    assert found["documents"] == 54 + 6 * 30


def test_a_better_system_wins_in_spite_of_retweets():
    write_tweets("a", lambda _: True)
    write_tweets("b", lambda number: number % 3 == 0)
    assert compared("a", "b")["verdict"] == "better"


@pytest.mark.parametrize("filler", ["_", "word", "{}", "w{}"])
@pytest.mark.parametrize(("longest", "found_by_b"), [(1, 0), (8, 25)])
def test_filler_tokens_are_compared_as_no_tokens_are(filler, longest, found_by_b):
    def compared_with(token):
        for side, found in [("a", 50), ("b", found_by_b)]:
            lines = []
            for number in range(50):
                predicted = "B-PER" if number < found else "O"
                tags = ["O O"] * (number % longest) + [f"B-PER {predicted}"]
                lines += [*(f"{token.format(n)} {pair}" for n, pair in enumerate(tags)), ""]
            Path(side).write_text("\n".join(lines))
        return compared("a", "b")

    assert compared_with(filler) == compared_with("")


def test_folders_and_globs_hold_seeds_whose_spread_counts():
    for seed, found in enumerate([400, 300, 200]):
        write_system(f"runs/seed{seed}-{'0' * 12}/test.conll", found, sentences=400)
        Path(f"runs/seed{seed}-{'0' * 12}/history.csv").write_text("epoch\n")
        write_system(f"other/{seed}.txt", found - 40, sentences=400)
    found = compared("runs", "other/*.txt")
    assert (found["seeds_a"], found["seeds_b"], found["verdict"]) == (3, 3, "inconclusive")
    assert compared("runs", "other", "--paired-seeds")["verdict"] == "better"
    write_system(f"runs/seed1-{'f' * 12}/test.conll", 1, sentences=400)
    with pytest.raises(TempnerError, match="2 sets of predictions for seed1"):
        compared("runs", "other")


def test_other_test_sets_and_missing_files_are_refused():
    write_system("a", 40)
    write_system("short", 20, sentences=39)
    Path("other").write_text(Path("a").read_text().replace("x B-PER", "x B-LOC", 1))
    for side, message in [
        ("short", "has 39 sentences, but a has 40"),
        ("other", "other:1: this sentence's length or gold tags differ from a:1"),
        ("none*", "no such file"),
    ]:
        with pytest.raises(TempnerError, match=message):
            compared("a", side)


@pytest.mark.parametrize(
    "text",
    [
        "Ann PER PER\nLee PER PER\nin O O\nRome LOC ORG\n",
        "Ann PER-B PER-B\nLee PER-I PER-I\nin O O\nRome LOC-B ORG-B\n",
        "Ann b_PER B-PER\nLee M-PER I-PER\nin o O\nRome S-LOC U-ORG\n",
        "Ann Mary\tB-PER\tB-PER\nLee\tI-PER\tI-PER\nin\tO\tO\nRome\tB-LOC\tB-ORG\n",
    ],
)
def test_every_scheme_that_convert_reads_is_scored(text):
    assert scored(text) == scored("Ann B-PER B-PER\nLee I-PER I-PER\nin O O\nRome B-LOC B-ORG\n")


def test_another_text_with_the_same_tags_is_refused():
    Path("a").write_text("Ann B-PER B-PER\n\nit O O\n")
    Path("b").write_text("Bob B-PER B-PER\n\nit O O\n")
    with pytest.raises(TempnerError, match="the token 'Bob' where a:1 has 'Ann'"):
        compared("a", "b")


def test_our_own_runs_are_resampled_by_source_document():
    sentences = [
        replace(d, parent=f"{d.date}/{n // 10}") for n, d in enumerate(yearly_corpus([1, 2]))
    ]
    sentences = [replace(d, date=f"201{d.date}") for d in sentences]
    settings = {"train_periods": [2011], "test_period": 2012, "experiments": ["base"]}
    results = finished_study(sentences, finding(lambda *_: 0.5), **settings)
    test = results.splits.part("test")
    found = compared(*(str(run.folder) for run in results.runs))
    assert found["documents"] == len({d.group for d in test}) == len(test) / 10
