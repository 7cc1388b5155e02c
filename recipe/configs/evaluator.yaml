# The evaluator, on Quora's labels, synthetic paraphrases and hard negatives made of both.
extends: default
stages: [fit_evaluator]
precision: mixed_bfloat16
evaluator:
  vocabulary_size: 24000
  dropout: 0
  vectors: encoder
  vectors_from: sentence-transformers/all-MiniLM-L6-v2
fit_evaluator:
  steps: 9000
  learning_rate: 0.002
  final_rate_fraction: 0.25
  validate_every: 1500
  validation_examples: 6000
  checkpoint_every: 500
