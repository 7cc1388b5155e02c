# The generator's first lessons: every Quora paraphrase, and the synthetic ones.
extends: default
stages: [pretrain]
precision: mixed_bfloat16
generator:
  vectors_from: sentence-transformers/all-MiniLM-L6-v2
  dropout: 0.1
pretrain:
  both_directions: false
  steps: 3800
  batch_size: 96
  learning_rate: 0.003
  final_rate_fraction: 0.6
  validate_every: 950
  validation_examples: 1000
  select_by: last
