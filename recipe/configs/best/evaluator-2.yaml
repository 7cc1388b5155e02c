# The evaluator goes on with minimal pairs.
extends: evaluator-1.yaml
seed: 2
fit_evaluator:
  learning_rate: 0.0003
  validation_examples: 128
