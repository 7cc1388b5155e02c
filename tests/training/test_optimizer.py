import keras
import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.config.settings import StageConfig
from rbm_tf.training.engine.optimizer import Optimizer, learning_rate


def test_the_rate_rises_then_falls_to_its_final_share():
    settings = StageConfig(learning_rate=1, warmup_steps=2, final_rate_fraction=0.25)
    assert [learning_rate(settings, step, 6) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]


def test_adagrad_takes_the_clipped_sum_of_a_repeated_words_gradients():
    embedding = keras.layers.Embedding(2, 1, "zeros")
    embedding.build()
    optimizer = Optimizer(embedding, StageConfig(optimizer="adagrad", clip_norm=2))
    optimizer.set_learning_rate(0.1)
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(embedding(tf.constant([0] * 3 + [1] * 4)))
    assert float(optimizer.apply(optimizer.gradients(loss, tape))) == pytest.approx(5)
    clipped = np.array([1.2, 1.6])
    expected = -0.1 * clipped / np.sqrt(0.1 + clipped**2)
    np.testing.assert_allclose(embedding.embeddings[:, 0], expected, rtol=1e-5)
