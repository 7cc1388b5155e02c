"""The custom ops give the reference's answers, whatever else is in the batch."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, strategies

from rbm_tf.ops.attention import additive_attention
from rbm_tf.ops.backend import use
from rbm_tf.ops.copy_scatter import copy_scatter
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.mixture_top_k import mixture_top_k
from rbm_tf.ops.product import add_product
from tests.ops.cases import (
    DIFFERENTIABLE,
    OPS,
    Scale,
    arguments,
    assert_close,
    examples,
    native_only,
    run,
    scales,
    with_gradients,
)

pytestmark = native_only

# Enough work that the thread pool divides it.
LARGE = Scale(rows=150, batch=8, width=20, size=259, vocabulary=2003)
NOT_BY_ROW = {"keys", "values", "weight", "lengths", "count", "right"}


@pytest.mark.parametrize("op", DIFFERENTIABLE)
@examples
@given(scale=scales)
def test_values_and_gradients_match_the_reference(backend, op, scale):
    inputs = arguments(op, scale)
    assert_close(with_gradients(backend, op, inputs), with_gradients("reference", op, inputs))


@pytest.mark.parametrize("op", DIFFERENTIABLE)
def test_a_large_graph_matches_the_reference_and_repeats_to_the_bit(backend, op):
    inputs = arguments(op, LARGE)
    first = with_gradients(backend, op, inputs, tf.function(autograph=False))
    assert_close(first, with_gradients("reference", op, inputs))
    np.testing.assert_equal(
        first, with_gradients(backend, op, inputs, tf.function(autograph=False))
    )


@examples
@given(scale=scales, data=strategies.data())
def test_top_k_is_the_top_of_the_whole_mixture(backend, scale, data):
    inputs = arguments(copy_scatter, scale)
    extended = scale.vocabulary + scale.width
    count = data.draw(strategies.integers(0, extended))
    banned = data.draw(strategies.none() | strategies.integers(0, extended - 1))
    log_probs, ids = run(backend, mixture_top_k, inputs, count=count, banned=banned)
    expected, _ = run("reference", mixture_top_k, inputs, count=count, banned=banned)
    assert_close([log_probs], [expected])

    (mixture,) = run(backend, copy_scatter, inputs)
    if banned is not None:
        mixture[:, banned] += LOG_ZERO
    np.testing.assert_array_equal(ids, np.argsort(-mixture, kind="stable")[:, :count])


@pytest.mark.parametrize("switch", [-200.0, 200.0])
def test_a_saturated_switch_makes_no_nan(backend, switch):
    inputs = arguments(copy_scatter)
    inputs["switch"][:] = switch
    expected = with_gradients("reference", copy_scatter, inputs)
    assert_close(with_gradients(backend, copy_scatter, inputs), expected)


@pytest.mark.parametrize("rows", [0, 1, 7, 12, 13, 200])
def test_a_bias_is_added_to_every_row_of_a_product(backend, rows):
    inputs = arguments(add_product, LARGE._replace(rows=rows, vocabulary=149))
    inputs["start"] = np.arange(149, dtype=np.float32)
    actual = with_gradients(backend, add_product, inputs)
    assert_close(actual, with_gradients("reference", add_product, inputs))


def test_a_product_is_left_to_tensorflow_on_a_gpu(backend, monkeypatch):
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [kind])
    with tf.Graph().as_default() as graph, use(backend):
        add_product(**{key: tf.constant(x) for key, x in arguments(add_product).items()})
    assert {op.type for op in graph.get_operations()} == {"Const", "MatMul", "AddV2"}


def test_attention_without_sentences_pairs_row_and_sentence(backend):
    inputs = arguments(additive_attention, Scale(rows=3, batch=3))
    del inputs["sentences"]
    expected = run("reference", additive_attention, inputs, sentences=None)
    assert_close(run(backend, additive_attention, inputs, sentences=None), expected)


@pytest.mark.parametrize("op", [*DIFFERENTIABLE, mixture_top_k])
def test_batch_mates_change_no_bit(backend, op):
    inputs = arguments(op, LARGE)
    together = run(backend, op, inputs)
    for row in (0, 77, 149):
        alone = {key: x if key in NOT_BY_ROW else x[[row]] for key, x in inputs.items()}
        np.testing.assert_equal(run(backend, op, alone), [output[[row]] for output in together])


def test_attention_never_reads_padding(backend):
    inputs = arguments(additive_attention)
    log_attention, context = run(backend, additive_attention, inputs)
    for key in ("keys", "values"):
        inputs[key] = np.pad(inputs[key], [(0, 0), (0, 13), (0, 0)])
        inputs[key][np.arange(inputs[key].shape[1]) >= inputs["lengths"][:, None]] = np.nan
    padded, padded_context, *gradients = with_gradients(backend, additive_attention, inputs)
    np.testing.assert_equal([padded[:, :-13], padded_context], [log_attention, context])
    assert all(np.isfinite(gradient).all() for gradient in gradients)


def test_padding_changes_no_bit_of_the_mixture(backend):
    inputs = arguments(copy_scatter)
    (expected,) = run(backend, copy_scatter, inputs)
    for key, fill in (("log_attention", LOG_ZERO), ("source_ids", 0)):
        inputs[key] = np.pad(inputs[key], [(0, 0), (0, 13)], constant_values=fill)
    np.testing.assert_array_equal(run(backend, copy_scatter, inputs)[0][:, :-13], expected)


@pytest.mark.parametrize("op", OPS)
def test_no_rows(backend, op):
    inputs = arguments(op, Scale(rows=0, draws=0))
    compute = with_gradients if op in DIFFERENTIABLE else run
    results = compute(backend, op, inputs)
    assert len(results[0]) == 0
    assert not any(result.any() for result in results)


@pytest.mark.parametrize("op", OPS)
def test_the_graph_is_one_op_that_keeps_static_sizes(backend, op):
    inputs = arguments(op)
    with tf.Graph().as_default(), use(backend):
        outputs = tf.nest.flatten(op(**{key: tf.constant(x) for key, x in inputs.items()}))
    assert outputs[-1].op.type.startswith("Rbm")
    assert [output.shape for output in outputs] == [x.shape for x in run(backend, op, inputs)]
