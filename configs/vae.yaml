# The VAE-SVG-eq baseline of Gupta et al. (2018).
stages: [pretrain]
generator:
  architecture: vae
  layers: 2
  embedding_size: 300
  hidden_size: 600
  latent_size: 1100
pretrain:
  learning_rate: 0.001
