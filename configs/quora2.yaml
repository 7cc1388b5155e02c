# Quora-II: no question is on both sides of a split.
extends: quora1
data:
  split: group
  train_size: 50000
  test_size: 10000
# The better of two rates on validation, and the paper's own.
reinforce:
  learning_rate: 0.00001
