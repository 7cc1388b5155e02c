# Quora-II: no question is on both sides of a split.
extends: quora1
data:
  split: group
  train_size: 50000
  test_size: 10000
