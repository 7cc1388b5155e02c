# For your own pairs: RbM-SL, or RbM-IRL if none is labelled 0. docs/configuration.md has the defaults.
stages: [pretrain, fit_evaluator, reinforce]
decode:
  beam_size: 8
  checks: true
  by_sentence: true
