"""The layers under `rbm_tf.data.pairs`: bytes, then lines, then rows, then columns and labels."""
