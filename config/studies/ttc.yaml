description: The Temporal Twitter Corpus (Rijhwani and Preoțiuc-Pietro, 2020), with the paper's recipe.
corpus:
  # You supply the tweets' text: see docs/paper.md.
  paths: [data/ttc]
  format: ttc
train_periods: [2014, 2015, 2016, 2017, 2018]
test_period: 2019
embeddings: [glove-twitter, flair]
recipe: paper
seeds: 5
