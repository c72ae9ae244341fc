python: [Corpus, Document, Entity, ReadOptions, Scores, Tagger, TempnerError, read_corpus, score, Tagging,
  audit, load_tagger, monitor, select, calibrate, gate, acknowledge]
tempner audit: [--segment, --trained-on,
  --against, --tolerate, --map, --by, --output, -o, --json, --device, --timeout, --cache,
  --no-cache, --format, --encoding, --twitter, --no-twitter, --normalise-tokens, --no-normalise-tokens,
  --rename, --drop, --id-field, --date-field, --text-field, --tokens-field, --tags-field, --source-field,
  --annotator-field, --token-column, --tag-column, --sheet, --date-order, --date-format, --offsets, --label-map,
  --test-questions, --skip-invalid, --no-skip-invalid, --official-splits, --no-official-splits, --reviewed,
  --no-reviewed, --allow-implausible, --no-allow-implausible, --name-marks, --no-name-marks, --types,
  --predictions-field, --predictions-column, --html, --no-html]
tempner acknowledge: [--days, --webhook]
tempner monitor: [--state, --keep-examples, --webhook, --segment, --reference, --labels, --tolerate, --shadow, --map,
  --by, --output, -o, --json, --device, --timeout, --cache, --no-cache, --format, --encoding, --twitter, --no-twitter,
  --normalise-tokens, --no-normalise-tokens, --rename, --drop, --id-field, --date-field, --text-field, --tokens-field,
  --tags-field, --source-field, --annotator-field, --token-column, --tag-column, --sheet, --date-order, --date-format,
  --offsets, --label-map, --test-questions, --skip-invalid, --no-skip-invalid, --official-splits, --no-official-splits,
  --reviewed, --no-reviewed, --allow-implausible, --no-allow-implausible, --name-marks, --no-name-marks, --trained-on,
  --min-f1, --types, --predictions-field, --predictions-column, --html, --no-html, --no-keep-examples]
tempner select: [--budget, --to, --output, -o, --unit, --random-share, --exclude, --shadow, --map, --seed,
  --device, --timeout, --cache, --no-cache, --format, --encoding, --twitter, --no-twitter, --normalise-tokens,
  --no-normalise-tokens, --rename, --drop, --id-field, --date-field, --text-field, --tokens-field, --tags-field,
  --source-field, --annotator-field, --token-column, --tag-column, --sheet, --date-order, --date-format,
  --offsets, --label-map, --test-questions, --skip-invalid, --no-skip-invalid, --official-splits, --no-official-splits,
  --reviewed, --no-reviewed, --allow-implausible, --no-allow-implausible, --name-marks, --no-name-marks,
  --by, --prefill, --no-prefill, --sentences, --no-sentences, --trained-on, --types, --predictions-field,
  --predictions-column, --html, --no-html]
tempner convert: [--study, --output, -o, --format, --encoding, --twitter, --no-twitter, --normalise-tokens, --no-normalise-tokens,
  --rename, --drop, --id-field, --date-field, --text-field, --tokens-field, --tags-field, --source-field,
  --annotator-field, --token-column, --tag-column, --sheet, --date-order, --date-format, --offsets, --label-map,
  --test-questions, --skip-invalid, --no-skip-invalid, --official-splits, --no-official-splits, --reviewed,
  --no-reviewed, --allow-implausible, --no-allow-implausible, --name-marks, --no-name-marks, --to, --html,
  --no-html]
tempner check: [--study, --json, --format, --encoding, --twitter, --no-twitter, --normalise-tokens, --no-normalise-tokens,
  --rename, --drop, --id-field, --date-field, --text-field, --tokens-field, --tags-field, --source-field,
  --annotator-field, --token-column, --tag-column, --sheet, --date-order, --date-format, --offsets, --label-map,
  --test-questions, --skip-invalid, --no-skip-invalid, --official-splits, --no-official-splits, --reviewed,
  --no-reviewed, --allow-implausible, --no-allow-implausible, --name-marks, --no-name-marks, --html, --no-html]
tempner init: [--name, --embedding, --seeds, --force, --format, --encoding, --twitter, --no-twitter, --normalise-tokens,
  --no-normalise-tokens, --rename, --drop, --id-field, --date-field, --text-field, --tokens-field, --tags-field,
  --source-field, --annotator-field, --token-column, --tag-column, --sheet, --date-order, --date-format,
  --offsets, --label-map, --test-questions, --skip-invalid, --no-skip-invalid, --update, --dvc, --official-splits,
  --no-official-splits, --reviewed, --no-reviewed, --allow-implausible, --no-allow-implausible, --name-marks,
  --no-name-marks, --trainer, --html, --no-html]
tempner run: [--dry-run, -n, --verbose, --first-look]
tempner ship: [--recipe, --dry-run, -n, --verbose]
tempner show: []
tempner tag: [--format, --text-field, --output-field, --encoding, --json, --device, --map, --timeout,
  --memory, --sheet, --html, --no-html, --skip-invalid, --min-probability]
tempner serve: [--host, --port, --token, --map, --device, --timeout, --min-probability]
tempner export: [--to]
tempner score: [--json, --strict, --encoding]
tempner compare: [--paired-seeds, --json, --encoding]
tempner prune: [--delete]
settings: [train_periods, train_periods.name, train_periods.start, train_periods.end, test_period, test_period.name,
  test_period.start, test_period.end, per_period, unit, validation, validation_share, split_seed, description, corpus,
  corpus.format, corpus.encoding, corpus.twitter, corpus.normalise_tokens, corpus.rename, corpus.drop, corpus.id_field,
  corpus.date_field, corpus.text_field, corpus.tokens_field, corpus.tags_field, corpus.source_field,
  corpus.annotator_field, corpus.token_column, corpus.tag_column, corpus.sheet, corpus.date_order, corpus.date_format,
  corpus.offsets, corpus.label_map, corpus.test_questions, corpus.skip_invalid, corpus.paths, corpus.published,
  corpus.generate, corpus.generate.seed, corpus.generate.drift, corpus.generate.documents_per_year, corpus.unlabelled,
  embeddings, embeddings.name, embeddings.vectors, embeddings.vectors.path, embeddings.vectors.url,
  embeddings.vectors.member, embeddings.vectors.sha256, embeddings.vectors.generated,
  embeddings.vectors.generated.dimensions, embeddings.vectors.generated.documents, embeddings.vectors.generated.epochs,
  embeddings.flair, embeddings.flair.forward, embeddings.flair.backward, embeddings.flair.generated,
  embeddings.flair.generated.dimensions, embeddings.flair.generated.documents, embeddings.flair.generated.epochs,
  embeddings.encoder, embeddings.encoder.hub, embeddings.encoder.revision, embeddings.encoder.path,
  embeddings.encoder.finetune, embeddings.characters, embeddings.text_until, experiments, seeds, recipe, network,
  network.char_embedding, network.char_hidden, network.word_hidden, network.dropout, network.locked_dropout,
  network.singleton_dropout, network.reproject, training, training.optimizer, training.learning_rate,
  training.encoder_learning_rate, training.batch_size, training.max_epochs, training.patience, training.halve_after,
  training.warmup_steps, training.average_steps, training.clip, training.mixed_precision, strategy_settings,
  strategy_settings.half_life_years, strategy_settings.swap_share, compute.account, compute.partition, compute.gpu,
  compute.gres, compute.max_minutes, compute.jobs_per_gpu, compute.warm_start, corpus.official_splits,
  corpus.name_marks, corpus.reviewed, corpus.allow_implausible, backtest, backtest.strategies, tolerate, ensemble,
  ensemble.decoding, ensemble.mean, ensemble.memory, labelling, labelling.budgets, labelling.known_periods, ship,
  ship.recipe, ship.embedding, baselines, baselines.tagger, baselines.map, corpus.html, trainers, trainers.name,
  trainers.text_until, trainers.command, trainers.command.train, trainers.command.tagger, trainers.spacy,
  trainers.transformers, trainers.epochs, trainers.learning_rate, trainers.batch_size, labelling.least_confidence,
  labelling.random_sentences]
experiments: [base, strategies, periods, accumulation, matrix, controls, half_life, weight_averaging,
  name_swap, self_labelling, backtest, ensemble, labelling, retraining]
formats: [hipe, label-studio, tokens, prodigy, doccano, table, conll, btc, ttc, tweetner7, conll2003,
  spacy, webanno, token-spans, jnlpba, pubtator, bioc, ubiai, entity-table, tagged-lines]
studies: [btc, conll2003, demo, hipe, ttc, tweetner7, jnlpba, tweetner7-quarters, tweetner7-roberta, jnlpba-crf,
  jnlpba-selection, jnlpba-spacy, tweetner7-crf]
embeddings: [glove-twitter, glove-6b-50d, glove-6b-100d, flair, roberta-base, roberta-base-finetuned,
  mbert, characters, demo-vectors, demo-flair]
targets: [table1.csv, table1.md, table1.tex, table2.csv, table2.md, table2.tex, table3.csv, table3.md,
  table3.tex, table4.csv, table4.md, table4.tex, table5.csv, table5.md, table5.tex, controls.csv, controls.md,
  controls.tex, further.csv, further.md, further.tex, paper_comparison.csv, paper_comparison.md, paper_comparison.tex,
  runs.csv, comparisons.csv, claims.csv, drift.csv, errors.csv, missed_names.csv, figure1.csv, figure1.png,
  figure1.pdf, figure2.csv, figure2.png, figure2.pdf, figure3.csv, figure3.png, figure3.pdf, figure4.csv,
  figure4.png, figure4.pdf, figure5.csv, figure5.png, figure5.pdf, matrix.csv, matrix.png, matrix.pdf,
  metrics.json, model, report.html, runs.tex, comparisons.tex, claims.tex, drift.tex, errors.tex, missed_names.tex,
  backtest.csv, backtest.tex, backtest_comparisons.csv, backtest_comparisons.tex, decay.csv, decay.tex,
  ensemble_parts.csv, ensemble_parts.tex, labelling_comparisons.csv, labelling_comparisons.tex, baselines.csv,
  baselines.tex, figure1.tex, figure2.tex, figure3.tex, figure4.tex, figure5.tex, matrix.tex, age.csv,
  age.png, age.pdf, age.tex, retraining.csv, retraining.png, retraining.pdf, retraining.tex, labelling.csv,
  labelling.png, labelling.pdf, labelling.tex, recipe.json, final, decay_control.csv, decay_control.tex,
  retraining_parts.csv, retraining_parts.png, retraining_parts.pdf, retraining_parts.tex, warm_start.csv,
  warm_start.tex]
tempner calibrate: [--reference, --output, -o, --trained-on, --map, --types, --predictions-field, --predictions-column,
  --json, --device, --timeout, --cache, --no-cache, --format, --encoding, --twitter, --no-twitter, --normalise-tokens,
  --no-normalise-tokens, --rename, --drop, --id-field, --date-field, --text-field, --tokens-field, --tags-field,
  --source-field, --annotator-field, --token-column, --tag-column, --sheet, --html, --no-html, --date-order,
  --date-format, --offsets, --label-map, --test-questions, --skip-invalid, --no-skip-invalid, --official-splits,
  --no-official-splits, --name-marks, --no-name-marks, --reviewed, --no-reviewed, --allow-implausible,
  --no-allow-implausible]
tempner trust: []
tempner cache: [--keep-gb, --clear]
tempner gate: [--margin, --type-margin, --segment, --by, --output, -o, --trained-on, --map, --types,
  --predictions-field, --predictions-column, --json, --device, --timeout, --cache, --no-cache, --format, --encoding,
  --twitter, --no-twitter, --normalise-tokens, --no-normalise-tokens, --rename, --drop, --id-field, --date-field,
  --text-field, --tokens-field, --tags-field, --source-field, --annotator-field, --token-column, --tag-column,
  --sheet, --html, --no-html, --date-order, --date-format, --offsets, --label-map, --test-questions, --skip-invalid,
  --no-skip-invalid, --official-splits, --no-official-splits, --name-marks, --no-name-marks, --reviewed,
  --no-reviewed, --allow-implausible, --no-allow-implausible]
