"""Random arguments for each primitive, and a way to run one on a backend."""

from typing import NamedTuple

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import HealthCheck, settings, strategies

from rbm_tf.ops import backend
from rbm_tf.ops.attention import additive_attention
from rbm_tf.ops.copy_scatter import copy_scatter
from rbm_tf.ops.log_space import LOG_ZERO, is_possible
from rbm_tf.ops.lstm import lstm_gates
from rbm_tf.ops.mixture_sampling import sample_categorical, sample_mixture
from rbm_tf.ops.mixture_top_k import mixture_top_k
from rbm_tf.ops.product import add_product

DIFFERENTIABLE = [add_product, additive_attention, lstm_gates, copy_scatter]
SAMPLERS = [sample_categorical, sample_mixture]
OPS = [*DIFFERENTIABLE, mixture_top_k, *SAMPLERS]

native_only = pytest.mark.parametrize("backend", ["native"], indirect=True)
examples = settings(
    max_examples=40,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


class Scale(NamedTuple):
    rows: int = 5
    batch: int = 3
    width: int = 6
    size: int = 11
    vocabulary: int = 37
    draws: int = 20
    spread: float = 1.0
    seed: int = 0


SMALL = Scale()
scales = strategies.builds(
    Scale,
    rows=strategies.integers(1, 9),
    batch=strategies.integers(1, 4),
    width=strategies.integers(1, 40),
    size=strategies.integers(1, 40),
    vocabulary=strategies.integers(1, 150),
    draws=strategies.integers(1, 60),
    spread=strategies.sampled_from([0.01, 1.0, 8.0]),
    seed=strategies.integers(0, 2**32),
)


def arguments(op, scale=SMALL):
    """NumPy keyword arguments for `op`, with padding, masked words and repeated words."""
    rows, batch, width, size, vocabulary, draws, spread, seed = scale
    generator = np.random.default_rng(seed)

    def floats(*shape):
        return generator.normal(0, spread, shape).astype(np.float32)

    def integers(low, high, *shape):
        return generator.integers(low, high, shape, np.int32)

    if op is add_product:
        return {
            "start": floats(rows, vocabulary),
            "left": floats(rows, size),
            "right": floats(size, vocabulary),
        }
    if op is lstm_gates:
        return {"gates": floats(rows, 4 * size), "cell": floats(rows, size)}
    if op is additive_attention:
        return {
            "query": floats(rows, size),
            "keys": floats(batch, width, size),
            "values": floats(batch, width, size + 2) / spread,
            "weight": floats(size) / size**0.5,
            "lengths": integers(1, width + 1, batch),
            "sentences": integers(0, batch, rows),
        }
    logits = floats(rows, vocabulary)
    logits[:, 2::5] += LOG_ZERO
    draw = {"rows": integers(0, rows, draws), "uniforms": generator.random(draws, np.float32)}
    if op is sample_categorical:
        return {"logits": logits, **draw}
    is_word = np.arange(width) < integers(1, width + 1, rows, 1)
    mixture = {
        "logits": logits,
        "log_attention": tf.nn.log_softmax(
            tf.where(is_word, floats(rows, width), LOG_ZERO)
        ).numpy(),
        "source_ids": integers(max(vocabulary - 6, 0), vocabulary + width, rows, width) * is_word,
    }
    if op is sample_mixture:
        return {**mixture, **draw, "logit_rows": np.maximum(integers(-rows, rows, draws), -1)}
    mixture["switch"] = floats(rows)
    return mixture if op is copy_scatter else {**mixture, "count": np.int32(min(vocabulary, 2))}


def run(name, op, inputs, **options):
    """The outputs of `op` on the named backend, as a list of NumPy arrays."""
    with backend.use(name):
        outputs = op(**{key: tf.constant(value) for key, value in inputs.items()}, **options)
    return [output.numpy() for output in tf.nest.flatten(outputs)]


def with_gradients(name, op, inputs, compile_with=lambda function: function):
    """The outputs, then the gradient for each float input of a weighted sum of the outputs."""

    def compute(tensors):
        floats = [tensor for tensor in tensors.values() if tensor.dtype.is_floating]
        with backend.use(name), tf.GradientTape() as tape:
            tape.watch(floats)
            outputs = tf.nest.flatten(op(**tensors))
            loss = sum(tf.reduce_sum(_weighted(output)) for output in outputs)
        return outputs + [tf.convert_to_tensor(each) for each in tape.gradient(loss, floats)]

    tensors = {key: tf.constant(inputs[key]) for key in sorted(inputs)}
    return [result.numpy() for result in compile_with(compute)(tensors)]


def assert_close(actual, expected, tolerance=1e-4):
    """Each array is close, relative to its largest value. All impossible values count as equal."""
    for ours, theirs in zip(actual, expected, strict=True):
        assert ours.shape == theirs.shape
        np.testing.assert_array_equal(is_possible(ours), is_possible(theirs))
        ours, theirs = (array[is_possible(theirs)] for array in (ours, theirs))
        scale = np.abs(theirs).max(initial=1)
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * scale, equal_nan=False)


def _weighted(output):
    weights = tf.sin(tf.cast(tf.range(tf.size(output)) + 1, tf.float32))
    return tf.where(is_possible(output), output, 0.0) * tf.reshape(weights, tf.shape(output))
