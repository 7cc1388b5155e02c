# The two networks together, for reinforcement to start from.
extends: transformer
generator:
  max_source_length: 80
  max_target_length: 88
evaluator:
  max_length: 88
decode:
  novelty: 0.3
  evaluator_weight: 1
