# The evaluator rewards the generator, for meaning and novelty together.
extends: default
stages: [reinforce]
precision: mixed_bfloat16
reinforce:
  both_directions: false
  steps: 100
  rollouts: 2
  learning_rate: 0.0002
  final_rate_fraction: 0.2
  validate_every: 100
  validation_examples: 300
  select_by: last
