corpus: {generate: {documents_per_year: 40, drift: 0}}
train_periods: [2018]
test_period: 2019
embeddings: [characters]
experiments: [base]
seeds: 2
network: {char_embedding: 4, char_hidden: 4, word_hidden: 4, dropout: 0.1}
training: {max_epochs: 10, learning_rate: 0.05, batch_size: 8}
ship: {recipe: ensemble}
