"""The plain-TensorFlow twins, against NumPy in float64 and under XLA."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from scipy.special import expit, softmax

from rbm_tf.ops.attention import additive_attention
from rbm_tf.ops.backend import use
from rbm_tf.ops.copy_scatter import copy_scatter
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.lstm import lstm_gates
from rbm_tf.ops.mixture_sampling import sample_categorical
from rbm_tf.ops.product import add_product
from tests.ops.cases import (
    DIFFERENTIABLE,
    arguments,
    assert_close,
    examples,
    run,
    scales,
    with_gradients,
)


def log(probs):
    return np.log(probs, out=np.full_like(probs, LOG_ZERO), where=probs > 0)


def numpy_attention(query, keys, values, weight, lengths, sentences):
    attention = np.zeros((len(query), keys.shape[1]))
    for row, sentence in enumerate(sentences):
        length = lengths[sentence]
        attention[row, :length] = softmax(np.tanh(keys[sentence, :length] + query[row]) @ weight)
    return log(attention), np.einsum("rw,rwv->rv", attention, values[sentences])


def numpy_lstm_gates(gates, cell):
    i, f, g, o = np.split(gates, 4, axis=1)
    cell = expit(f) * cell + expit(i) * np.tanh(g)
    return cell, expit(o) * np.tanh(cell)


def numpy_copy_scatter(logits, switch, log_attention, source_ids):
    probs = np.pad(expit(switch)[:, None] * softmax(logits, 1), [(0, 0), (0, source_ids.shape[1])])
    for (row, position), word in np.ndenumerate(source_ids):
        probs[row, word] += expit(-switch[row]) * np.exp(log_attention[row, position])
    return [log(probs)]


@pytest.mark.parametrize(
    ("op", "oracle"),
    [
        (add_product, lambda start, left, right: [start + left @ right]),
        (additive_attention, numpy_attention),
        (lstm_gates, numpy_lstm_gates),
        (copy_scatter, numpy_copy_scatter),
    ],
)
@examples
@given(scale=scales)
def test_matches_numpy(op, oracle, scale):
    inputs = arguments(op, scale)
    doubles = {key: x.astype(float) if x.dtype.kind == "f" else x for key, x in inputs.items()}
    assert_close(run("reference", op, inputs), oracle(**doubles))


@pytest.mark.parametrize("op", DIFFERENTIABLE)
def test_compiles_under_xla_with_its_gradient(op):
    inputs = arguments(op)
    compiled = with_gradients("xla", op, inputs, tf.function(jit_compile=True, autograph=False))
    assert_close(compiled, with_gradients("reference", op, inputs))


def test_sampler_compiles_under_xla():
    inputs = arguments(sample_categorical)
    with use("xla"):
        compiled = tf.function(sample_categorical, jit_compile=True, autograph=False)(**inputs)
    np.testing.assert_array_equal(compiled, run("reference", sample_categorical, inputs)[0])
