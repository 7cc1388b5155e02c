# The generator goes on with plain rewrites, whose changes it can learn to make safely.
extends: writer-1.yaml
seed: 2
precision: mixed_int8
pretrain:
  learning_rate: 0.0007
  final_rate_fraction: 0.1
  max_steps: null
  validate_every: 300
  validation_examples: 128
