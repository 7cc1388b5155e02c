# It ends on the second generator's own outputs, so that its scores are probabilities for those.
extends: evaluator-1.yaml
seed: 3
fit_evaluator:
  learning_rate: 0.0004
  final_rate_fraction: 0.03
