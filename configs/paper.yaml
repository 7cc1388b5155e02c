# Quora-I with the optimisers of the paper's section 4.3, and each pair in one direction only.
# The paper gives no lengths, so each stage runs until validation stops improving. Its evaluator
# has GoogleNews vectors: --set=evaluator.vectors=file --set=evaluator.vectors_from=FILE
extends: quora1
generator:
  dropout: 0
evaluator:
  max_length: 20
  dropout: 0.2
pretrain:
  optimizer: adagrad
  learning_rate: 0.1
  final_rate_fraction: 1
  warmup_steps: 0
  batch_size: 80
  epochs: 100
  validate_every: 1250
  both_directions: false
fit_evaluator:
  optimizer: adagrad
  learning_rate: 0.05
  final_rate_fraction: 1
  warmup_steps: 0
  batch_size: 32
  epochs: 100
  validate_every: 5000
  both_directions: false
  balance_classes: false
reinforce:
  learning_rate: 0.00001
  final_rate_fraction: 1
  warmup_steps: 0
  steps: null
  select_by: auto
  epochs: 100
  validate_every: 500
  both_directions: false
  irl:
    optimizer: adagrad
    learning_rate: 0.01
    warmup_steps: 0
