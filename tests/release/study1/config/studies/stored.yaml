corpus:
  generate: {documents_per_year: 12}
train_periods: [{name: early, start: 2017-01, end: 2018}]
test_period: 2019
embeddings: [characters]
experiments: [base]
seeds: 1
network: {char_embedding: 4, char_hidden: 4, word_hidden: 4, dropout: 0}
training: {max_epochs: 30, patience: 30, learning_rate: 0.05, batch_size: 8}
