# RbM: the generator is rewarded by the evaluator, times novelty.
extends: joined.yaml
seed: 4
stages: [reinforce]
precision: mixed_int8
reinforce:
  reward: evaluator
  learning_rate: 0.0002
  final_rate_fraction: 0.2
  max_steps: 240
  minutes: null
  validate_every: 80
  validation_examples: 48
  checkpoint_every: 20
  select_by: last
  both_directions: false
  wanted_change: 0.45
  anchor_weight: 0.02
decode:
  beam_size: 4
  novelty: 0.5
