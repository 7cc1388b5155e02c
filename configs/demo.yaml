# Every stage, in a minute or two, on a synthetic corpus made from templates. Needs no data.
synthetic_pairs: 6000
generator:
  vocabulary_size: 300
  max_source_length: 16
  max_target_length: 16
  embedding_size: 48
  hidden_size: 64
  attention_size: 64
  dropout: 0.1
evaluator:
  vocabulary_size: 300
  vector_size: 48
  hidden_size: 64
  dropout: 0.05
pretrain:
  batch_size: 64
  steps: 900
  learning_rate: 0.006
  validate_every: 300
fit_evaluator:
  batch_size: 64
  steps: 900
  learning_rate: 0.003
  validate_every: 300
reinforce:
  batch_size: 32
  steps: 80
  learning_rate: 0.0005
  validate_every: 40
