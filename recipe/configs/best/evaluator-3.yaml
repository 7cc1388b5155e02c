# It goes on with the second generator's outputs, and can then serve as the reward.
extends: evaluator-1.yaml
seed: 3
fit_evaluator:
  learning_rate: 0.0004
  final_rate_fraction: 0.03
