# The stacked residual LSTM baseline of Prakash et al. (2016).
stages: [pretrain]
generator:
  architecture: residual_lstm
  layers: 4
  embedding_size: 512
  hidden_size: 512
pretrain:
  learning_rate: 0.001
