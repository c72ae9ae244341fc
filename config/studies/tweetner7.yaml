description: TweetNER7 (Ushio and others, 2022), with its two years and its official splits.
corpus:
  published: tweetner7
train_periods:
  - {name: 2020, start: 2019-09, end: 2020-08}
test_period: {name: 2021, start: 2020-09, end: 2021-08}
embeddings: [glove-twitter, roberta-base]
# With one training period, the temporal strategies have nothing to tell apart.
experiments: [base]
seeds: 5
