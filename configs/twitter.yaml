# The Twitter URL corpus. Name the labelled test file last: it alone is held out.
extends: quora1
data:
  split: file
  train_size: null
  validation_size: 500
