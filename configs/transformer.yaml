# For your own pairs, from pretrained networks with low-rank adapters: RbM-SL, or RbM-IRL if no pair
# is labelled 0. The steps are what two cores manage in about two hours. The minutes hold any
# machine to three.
generator:
  pretrained: facebook/bart-base
  max_source_length: 64
  max_target_length: 72
  dropout: 0
evaluator:
  pretrained: cross-encoder/nli-deberta-v3-xsmall
  max_length: 72
  dropout: 0
pretrain:
  learning_rate: 0.0005
  warmup_steps: 30
  clip_norm: 1
  batch_size: 32
  epochs: 1
  max_steps: 1000
  minutes: 50
  validate_every: 250
  validation_examples: 128
  checkpoint_every: 50
fit_evaluator:
  learning_rate: 0.001
  warmup_steps: 50
  clip_norm: 1
  batch_size: 32
  epochs: 1
  max_steps: 2000
  minutes: 55
  validate_every: 500
  validation_examples: 1000
  hard_negatives: 0.1
reinforce:
  advantage: leave_one_out
  learning_rate: 0.0001
  warmup_steps: 10
  final_rate_fraction: 0.3
  clip_norm: 1
  batch_size: 12
  max_steps: 300
  minutes: 55
  validate_every: 100
  validation_examples: 128
  wanted_change: 0.4
  ground_truth_weight: 0
  irl:
    learning_rate: 0.0002
    batch_size: 16
    first_evaluator_steps: 100
    evaluator_steps: 10
decode:
  beam_size: 8
  checks: true
  protect: true
  by_sentence: true
  evaluator_weight: 0.5
