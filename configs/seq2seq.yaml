# Any task from text to text, in any script: nothing here assumes that the sides mean the same.
tokens: characters
data:
  split: pair
  directed: true
generator:
  max_source_length: 128
  max_target_length: 128
  embedding_size: 64
evaluator:
  max_length: 128
  vector_size: 64
pretrain:
  both_directions: false
fit_evaluator:
  both_directions: false
reinforce:
  both_directions: false
  # The cost of rollouts grows with the square of the length.
  batch_size: 32
  rollouts: 1
decode:
  skip_copies: false
