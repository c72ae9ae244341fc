description: TweetNER7 (Ushio and others, 2022), in eight periods of three months.
corpus:
  published: tweetner7
  official_splits: false
train_periods:
  - {name: 2019 Sep-Nov, start: 2019-09, end: 2019-11}
  - {name: 2019 Dec-Feb, start: 2019-12, end: 2020-02}
  - {name: 2020 Mar-May, start: 2020-03, end: 2020-05}
  - {name: 2020 Jun-Aug, start: 2020-06, end: 2020-08}
  - {name: 2020 Sep-Nov, start: 2020-09, end: 2020-11}
  - {name: 2020 Dec-Feb, start: 2020-12, end: 2021-02}
  - {name: 2021 Mar-May, start: 2021-03, end: 2021-05}
test_period: {name: 2021 Jun-Aug, start: 2021-06, end: 2021-08}
embeddings: [glove-6b-50d, roberta-base]
experiments:
  glove-6b-50d: [strategies, periods, accumulation, backtest, ensemble, labelling]
  roberta-base: [strategies, periods, accumulation]
seeds: 5
network: {word_hidden: 96, char_hidden: 32}
