# The transformer preset on a shorter budget, decoded as the table's other rows are.
extends: transformer
pretrain:
  max_steps: 320
  minutes: null
  validate_every: 320
fit_evaluator:
  max_steps: 1600
  minutes: null
  validate_every: 800
  validation_examples: 600
  hard_negatives: 0
reinforce:
  max_steps: 80
  minutes: null
  validate_every: 80
  select_by: last
decode:
  beam_size: 4
  skip_copies: false
  checks: false
  protect: false
  by_sentence: false
  evaluator_weight: 0
