# RL-ROUGE: ROUGE-2 as the reward, less a moving average in place of rank rescaling.
stages: [pretrain, reinforce]
reinforce:
  reward: rouge2
  rescale: false
  baseline_rate: 0.1
