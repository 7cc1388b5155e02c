"""The paper's objectives, as losses to minimise. `log_probs` is zero on padding throughout."""

import tensorflow as tf


def likelihood_loss(log_probs: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """Equation 1, negated and for each word: −Σ_t log p(y_t | Y_1:t-1, X) / words in the batch.

    `log_probs` is [batch, width] and `lengths` is [batch].
    """
    return -tf.reduce_sum(log_probs) / tf.cast(tf.reduce_sum(lengths), tf.float32)


def policy_gradient_loss(log_probs: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """A loss whose gradient is minus Equation 3, Σ_t ∇log p(ŷ_t | Ŷ_1:t-1, X)·Q_t, averaged over
    the batch. `log_probs` is [batch, width], and `values` broadcasts to it."""
    return -tf.reduce_mean(tf.reduce_sum(log_probs * tf.stop_gradient(values), axis=1))


def matching_loss(logits: tf.Tensor, labels: tf.Tensor, positive_share: float = 0.5) -> tf.Tensor:
    """Equation 4: −log M(X, Y) for a paraphrase and −log(1 − M(X, Y⁻)) for any other pair.

    `logits` and `labels` are [batch]. The equation has one pair of each kind; given the data's
    `positive_share`, the two kinds are weighted to count equally as they do there.
    """
    weights = 0.5 * (labels / positive_share + (1 - labels) / (1 - positive_share))
    return tf.reduce_mean(weights * tf.nn.sigmoid_cross_entropy_with_logits(labels, logits))


def margin_loss(
    of_reference: tf.Tensor, of_sample: tf.Tensor, slack: tf.Tensor, weights: tf.Tensor
) -> tf.Tensor:
    """Equation 10, w·max(0, 1 − ζ + M(X, Ŷ) − M(X, Y)), averaged over the batch. With every w at 1
    it is Equation 5. Each argument is [batch]."""
    return tf.reduce_mean(weights * tf.nn.relu(1 - slack + of_sample - of_reference))
