# More plain rewrites.
extends: writer-2.yaml
seed: 3
pretrain:
  learning_rate: 0.0004
  final_rate_fraction: 0.03
  validate_every: 10000
