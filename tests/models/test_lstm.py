import keras
import numpy as np
import tensorflow as tf

from rbm_tf.models.layers.lstm import Lstm


def test_it_agrees_with_keras_at_each_sentences_own_length():
    inputs = np.random.default_rng(0).normal(size=(2, 4, 3)).astype(np.float32)
    ours = Lstm("lstm", 3, 5, seed=1)
    theirs = keras.layers.LSTM(5, return_sequences=True, return_state=True)
    theirs.build(inputs.shape)
    theirs.set_weights(ours.get_weights())
    outputs, (cell, hidden) = ours.unroll(tf.constant(inputs), tf.constant([4, 2]))
    for row, length in enumerate([4, 2]):
        expected = theirs(inputs[row : row + 1, :length])
        for got, want in zip(
            (outputs[row, :length], hidden[row], cell[row]), expected, strict=True
        ):
            np.testing.assert_allclose(got, want[0], atol=1e-6)
