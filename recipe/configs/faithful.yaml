# The generator goes on with only the Quora pairs that the teacher accepts, and the synthetic ones.
extends: broad.yaml
seed: 2
pretrain:
  steps: 3600
  learning_rate: 0.0018
  final_rate_fraction: 0.02
  warmup_steps: 30
  validate_every: 900
