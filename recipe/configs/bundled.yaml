# The settings that ship with the model: how it answers, and how --init_from adapts it.
extends: default
generator:
  new_words: 2000
evaluator:
  vocabulary_size: 24000
pretrain:
  epochs: 3
  learning_rate: 0.0005
  warmup_steps: 10
  batch_size: 32
  validate_every: 100
fit_evaluator:
  epochs: 2
  learning_rate: 0.0002
  warmup_steps: 10
  batch_size: 32
  validate_every: 100
reinforce:
  steps: 100
  validate_every: 50
  validation_examples: 300
decode:
  beam_size: 16
  evaluator_weight: 0.75
  novelty: 0.2
