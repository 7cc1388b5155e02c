# RbM-SL for your own pairs, with room for longer sentences than the paper's 20 tokens.
generator:
  max_source_length: 40
  max_target_length: 40
