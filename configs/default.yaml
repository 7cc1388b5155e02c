# RbM-SL for your own pairs. Every setting has the default that docs/configuration.md lists.
stages: [pretrain, fit_evaluator, reinforce]
