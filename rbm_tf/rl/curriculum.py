"""The curriculum of RbM-IRL (section 3.3): pairs that differ little come first."""

import tensorflow as tf

from rbm_tf.ops import random
from rbm_tf.rl.rescaling import descending_ranks
from rbm_tf.text.tokenizer import Tokens


def edit_distances(sources: Tokens, targets: Tokens) -> tf.Tensor:
    """E(X, Y) [batch], in words."""
    first, second = (
        tf.RaggedTensor.from_tensor(side.words, side.lengths).to_sparse()
        for side in (sources, targets)
    )
    return tf.edit_distance(first, second, normalize=False)


def inclusion_probabilities(distances: tf.Tensor, delta3: float | tf.Tensor) -> tf.Tensor:
    """p^k = σ(δ3·(0.5 − rank(E)/K)) for `distances` [K], where the smallest has rank 1."""
    ranks = descending_ranks(-distances[None], tf.ones_like(distances, tf.bool)[None])[0]
    return tf.sigmoid(delta3 * (0.5 - ranks / tf.cast(tf.size(distances), tf.float32)))


def curriculum_weights(
    distances: tf.Tensor, delta3: float | tf.Tensor, keys: tf.Tensor
) -> tf.Tensor:
    """The w^k of Equation 10: 1 with probability p^k, or else 0. `keys` is [K]."""
    chance = random.uniform(random.fold(keys, "curriculum"))
    return tf.cast(chance < inclusion_probabilities(distances, delta3), tf.float32)
