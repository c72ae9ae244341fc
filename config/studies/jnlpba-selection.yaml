description: >-
  Does selecting what to label pay on JNLPBA, for a feature CRF and a small spaCy pipeline?
  2,000 MEDLINE abstracts (Kim, Ohta, Tsuruoka, Tateisi and Collier, 2004; annotations CC BY 3.0).
  Each year is inferred from the abstract's MEDLINE id.
corpus:
  published: jnlpba
  twitter: false
train_periods:
  - {name: 1990-91, start: 1990, end: 1991}
  - {name: 1992-93, start: 1992, end: 1993}
  - 1994
  - 1995
  - 1996
  - 1997
  - 1998
test_period: 1999
trainers:
  - crf
  - {name: spacy, spacy: config/spacy-small.cfg}
experiments: [labelling]
labelling: {known_periods: 1, least_confidence: true, random_sentences: true}
seeds: 5
