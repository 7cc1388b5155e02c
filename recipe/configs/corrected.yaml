# The evaluator goes on with the generator's own attempts among its pairs.
extends: evaluator.yaml
seed: 2
fit_evaluator:
  steps: 2500
  learning_rate: 0.0005
  final_rate_fraction: 0.02
  validate_every: 500
