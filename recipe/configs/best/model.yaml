# The settings of the shipped model: how it answers, and how --init_from=best goes on training.
extends: joined.yaml
pretrain:
  learning_rate: 0.0002
fit_evaluator:
  learning_rate: 0.0002
decode:
  beam_size: 12
  novelty: 0.5
  novelty_spread: 0.2
  change_weight: 0.3
  min_score: 0.3
  english_only: true
