# RbM-IRL (Algorithm 2), which needs no pairs labelled 0.
stages: [pretrain, reinforce]
reinforce:
  reward: irl
