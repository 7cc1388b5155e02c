# It ends on that generator's own outputs, so that its scores are probabilities for those.
extends: evaluator-4.yaml
seed: 5
fit_evaluator:
  learning_rate: 0.00025
  final_rate_fraction: 0.02
