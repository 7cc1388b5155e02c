# The evaluator, on Quora's labels, synthetic paraphrases and hard negatives made of both.
extends: default
stages: [fit_evaluator]
evaluator:
  vocabulary_size: 24000
  vectors: encoder
  vectors_from: sentence-transformers/all-MiniLM-L6-v2
fit_evaluator:
  steps: 12000
  learning_rate: 0.0015
  final_rate_fraction: 0.25
  validate_every: 2000
  validation_examples: 6000
  checkpoint_every: 500
