# For your own pairs: RbM-SL, or RbM-IRL if none is labelled 0, with the switches that keep a copy
# from winning. docs/model-card.md has the effect of each.
generator:
  vocabulary_size: 16000
  max_source_length: 80
  max_target_length: 88
  tied_embedding: true
  attention_size: 256
evaluator:
  architecture: contextual
  max_length: 88
  vector_size: 160
  hidden_size: 160
  dropout: 0.1
fit_evaluator:
  hard_negatives: 0.6
reinforce:
  wanted_change: 0.5
  anchor_weight: 0.05
decode:
  beam_size: 8
  checks: true
  protect: true
  by_sentence: true
  evaluator_weight: 0.5
