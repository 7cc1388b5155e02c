# Quora-I: split by pair. The paper's models and method, with optimisers that suit a CPU.
data:
  split: pair
  train_size: 100000
  validation_size: 3000
generator:
  max_source_length: 20
  max_target_length: 20
evaluator:
  vectors: encoder
  vectors_from: sentence-transformers/all-MiniLM-L6-v2
  dropout: 0.1
pretrain:
  epochs: 4
  validate_every: 781
fit_evaluator:
  epochs: 4
  validate_every: 1000
  validation_examples: 6000
  checkpoint_every: 500
# Every method gets the same number of steps, and is scored as they leave it.
reinforce:
  steps: 400
  select_by: last
  # The paper's own, and the better of two rates on Quora-II's validation pairs.
  learning_rate: 0.00001
# Scores are for the raw best hypothesis, as in the paper.
decode:
  skip_copies: false
  ban_unknown: false
