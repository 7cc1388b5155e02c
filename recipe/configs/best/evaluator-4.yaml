# It learns the mistakes of the generator that it has rewarded.
extends: evaluator-1.yaml
seed: 4
fit_evaluator:
  learning_rate: 0.0004
  final_rate_fraction: 0.6
  validation_examples: 256
