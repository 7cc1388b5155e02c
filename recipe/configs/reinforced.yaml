# The evaluator rewards the generator, for meaning and novelty together.
extends: default
stages: [reinforce]
reinforce:
  both_directions: false
  steps: 150
  rollouts: 2
  validate_every: 150
  validation_examples: 300
  select_by: last
