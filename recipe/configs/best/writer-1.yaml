# BART-base learns the synthetic corpus, and the degree of change as a tag.
extends: transformer
stages: [pretrain]
generator:
  revision: aadd2ab0ae0c8268c7c9693540e9904811f36177
  degrees: true
  adapter_rank: 32
  max_source_length: 80
  max_target_length: 88
pretrain:
  learning_rate: 0.0007
  max_steps: 1100
  minutes: null
  both_directions: false
  validate_every: 275
  validation_examples: 96
  checkpoint_every: 25
  select_by: last
decode:
  beam_size: 4
  evaluator_weight: 0
  novelty: 0.5
