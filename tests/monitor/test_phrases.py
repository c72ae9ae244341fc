import pytest

from tempner.monitor.estimation.phrases import untagged_phrases, vocabulary_of


@pytest.mark.parametrize("stump", ["http…", "http:…", "https:/", "htt…", "#Ukrai…", "Poroshe…"])
def test_the_stump_of_a_cut_off_tweet_is_no_new_phrase(stump):
    text = f"we met Zorvia at {stump}"
    found = untagged_phrases(text, (), vocabulary_of(["we met at"]))
    assert [text[start:end] for start, end in found] == ["Zorvia"]
