# Embeddings that a study can name. docs/studies.md shows how to add one.

glove-twitter:
  vectors: &glove-twitter
    url: https://huggingface.co/stanfordnlp/glove/resolve/main/glove.twitter.27B.zip
    member: glove.twitter.27B.100d.txt
  text_until: 2013

glove-6b-50d:
  vectors:
    url: https://huggingface.co/stanfordnlp/glove/resolve/main/glove.6B.zip
    member: glove.6B.50d.txt
  text_until: 2014

glove-6b-100d:
  vectors:
    url: https://huggingface.co/stanfordnlp/glove/resolve/main/glove.6B.zip
    member: glove.6B.100d.txt
  text_until: 2014

flair:
  flair: {forward: news-forward, backward: news-backward}
  vectors: *glove-twitter
  text_until: 2013

roberta-base:
  encoder: &roberta
    hub: FacebookAI/roberta-base
    revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
  text_until: 2019

roberta-base-finetuned:
  encoder: {<<: *roberta, finetune: true}
  text_until: 2019

mbert:
  encoder:
    hub: google-bert/bert-base-multilingual-cased
    revision: 3f076fdb1ab68d5b2880cb87a0886f315b8146f8
  text_until: 2018

# Nothing pretrained and nothing to download: spelling, and word vectors learnt from scratch.
characters:
  characters: true

demo-vectors:
  vectors: &demo-vectors
    generated: {dimensions: 24, documents: 20000}
  text_until: 2013

demo-flair:
  flair:
    generated: {dimensions: 64, documents: 8000, epochs: 2}
  vectors: *demo-vectors
  # A language model this small does not see capitals and endings well enough by itself.
  characters: true
  text_until: 2013
