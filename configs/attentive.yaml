# The attentive Seq2Seq baseline: the pointer-generator without copying.
stages: [pretrain]
generator:
  architecture: attentive
