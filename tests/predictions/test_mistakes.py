import pytest

from tempner.core.document import Document
from tempner.core.tags import Span
from tempner.predictions.mistakes import in_context, mean_outcomes, missed_names, outcomes
from tests.experiments.studies import document

GOLD = [Span(2, 4, "PER")]


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ([Span(2, 4, "PER")], {"correct": 1}),
        ([Span(2, 4, "LOC")], {"wrong_type": 1}),
        ([Span(3, 5, "LOC")], {"wrong_boundary": 1}),
        ([Span(2, 3, "PER"), Span(3, 4, "PER")], {"wrong_boundary": 1}),
        ([Span(0, 2, "PER"), Span(4, 5, "PER")], {"missed": 1, "spurious": 2}),
        ([], {"missed": 1}),
    ],
)
def test_each_gold_entity_has_one_outcome(predicted, expected):
    assert +outcomes(GOLD, predicted) == expected


def test_outcomes_are_averaged_over_seeds():
    found = mean_outcomes([document("1", None, "a b C_D/PER")], [[GOLD], [[Span(0, 1, "PER")]]])
    assert list(found.values()) == [0.5, 0, 0, 0.5, 0.5]


def test_new_names_are_ranked_by_their_misses_and_quoted():
    texts = ["Old/PER met Zed/PER", "1 2 3 4 5 6 7 8 9 New_One/ORG won", "New_One/ORG", "Got/LOC"]
    documents = [document(str(n), None, text) for n, text in enumerate(texts)]
    got = documents[3].spans
    seeds = [[[], [], [], got], [[Span(2, 3, "PER")], [], documents[2].spans, got]]
    assert missed_names(documents, seeds, {"Old"}) == [
        ("New One", "ORG", 2, 1.5, "… 2 3 4 5 6 7 8 9 [New One] won"),
        ("Zed", "PER", 1, 0.5, "Old met [Zed]"),
    ]


def test_a_context_quotes_the_text_as_it_was_written():
    tweet = Document(
        "1",
        None,
        ("$MENTION$", "met", "Zed", "'s", "cat", ",", "$URL$"),
        ("O", "O", "B-PER", "O", "O", "O", "O"),
        text="@ann met\nZed's cat, http://t.co/x",
        starts=(0, 5, 9, 12, 15, 18, 20),
        ends=(4, 8, 12, 14, 18, 19, 33),
    )
    assert in_context(tweet, tweet.spans[0]) == "@ann met [Zed]'s cat, http://t.co/x"


def test_a_context_of_tokens_is_joined_and_cut_on_both_sides():
    tokens = document("1", None, "0 1 2 3 4 5 6 7 8 Zed/PER , 2 3 4 5 6 7 8 9")
    assert in_context(tokens, tokens.spans[0]) == "… 1 2 3 4 5 6 7 8 [Zed], 2 3 4 5 6 7 8 …"
