# DeBERTa-v3-base, which knows entailment, learns which of the generator's outputs are sound.
extends: transformer
stages: [fit_evaluator]
precision: mixed_int8
evaluator:
  pretrained: cross-encoder/nli-deberta-v3-base
  revision: 6c749ce3425cd33b46d187e45b92bbf96ee12ec7
  max_length: 88
fit_evaluator:
  learning_rate: 0.0005
  final_rate_fraction: 0.3
  warmup_steps: 20
  max_steps: null
  minutes: null
  validate_every: 10000
  validation_examples: 400
  checkpoint_every: 25
  # Grammar is judged on the output alone, and a score is to be a probability.
  both_directions: false
  balance_classes: false
  hard_negatives: 0
