description: CoNLL-2003 English (Tjong Kim Sang and De Meulder), the paper's check of its tagger (§4.4).
corpus:
  # Your own licensed copy: see docs/paper.md. It has no dates, so its fixed splits are used.
  paths: [data/conll2003]
  format: conll2003
  twitter: false
embeddings: [glove-6b-100d, flair]
experiments: [base]
recipe: paper
seeds: 5
