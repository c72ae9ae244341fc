from dataclasses import replace

from tempner.experiments.labelling import labelling_comparisons
from tests.experiments.studies import finding, finished_study, yearly_corpus

WARNING = "may gain just by reaching more documents"
ADVICE = "set labelling.random_sentences"


def caption_of(sentences_per_document, **labelling):
    sentences = [
        replace(sentence, parent=f"text{number // sentences_per_document}")
        for number, sentence in enumerate(yearly_corpus([2011, 2012, 2013]))
    ]
    results = finished_study(
        sentences,
        finding(lambda *_: 0.5),
        train_periods=[2011, 2012],
        test_period=2013,
        experiments=["labelling"],
        labelling={"budgets": [40], **labelling},
    )
    return labelling_comparisons(results).caption


def test_on_long_documents_the_caption_asks_for_the_fair_rival():
    caption = caption_of(sentences_per_document=5)
    assert WARNING in caption
    assert ADVICE in caption


def test_with_the_fair_rival_the_caption_only_says_which_it_is():
    caption = caption_of(sentences_per_document=5, random_sentences=True)
    assert WARNING in caption
    assert ADVICE not in caption


def test_on_short_texts_the_caption_has_no_warning():
    assert WARNING not in caption_of(sentences_per_document=1)
