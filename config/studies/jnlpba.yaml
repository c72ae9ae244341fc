description: >-
  JNLPBA's 2,000 MEDLINE abstracts (Kim, Ohta, Tsuruoka, Tateisi and Collier, 2004; annotations
  CC BY 3.0). Each year is inferred from the abstract's MEDLINE id.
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
embeddings: [glove-6b-50d]
experiments: [strategies, periods, backtest, ensemble, labelling]
labelling: {known_periods: 1}
seeds: 5
network: {word_hidden: 96, char_hidden: 32}
