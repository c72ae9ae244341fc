description: The Broad Twitter Corpus (Derczynski, Bontcheva and Roberts, 2016; CC BY 4.0).
corpus:
  published: btc
train_periods:
  - {name: to 2013, end: 2013}
  - {name: 2014 Jan-Apr, start: 2014-01, end: 2014-04}
  - {name: 2014 May, start: 2014-05, end: 2014-05}
  - {name: 2014 Jun, start: 2014-06, end: 2014-06}
  - {name: 2014 Jul, start: 2014-07, end: 2014-07}
test_period: {name: 2014 Aug-Oct, start: 2014-08, end: 2014-10}
embeddings: [glove-6b-50d, roberta-base]
experiments:
  glove-6b-50d:
    - strategies
    - periods
    - accumulation
    - matrix
    - controls
    - half_life
    - weight_averaging
    - name_swap
    - self_labelling
  roberta-base: [strategies, periods]
seeds: 5
