"""The ops of int8 inference: against float32, against their plain twins, and with bad arguments."""

import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.ops import history, library
from rbm_tf.ops.backend import use
from rbm_tf.ops.elementwise import fused_norm
from rbm_tf.ops.int8 import ACTIVATIONS, Int8Matrix, Int8Table
from rbm_tf.ops.softmax_top_k import softmax_top_k
from tests.ops.cases import native_only

pytestmark = native_only


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


def on_both(function):
    with use("native"):
        native = function()
    return native, function()


def error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 19, 21), (150, 300, 530)])
def test_a_product_is_near_float32_and_the_same_as_its_twin(backend, shape, activation):
    rows, depth, columns = shape
    left, kernel, bias = normal(rows, depth), normal(depth, columns, seed=1), 3 + normal(columns)
    matrix = Int8Matrix.of(kernel, bias)
    native, plain = on_both(lambda: matrix(tf.constant(left), activation=activation))
    exact = tf.constant(left @ kernel + bias)
    assert error(native, activation(exact) if activation else exact) < 0.03
    assert error(native, plain) < 2e-4


@pytest.mark.parametrize("sign", [1, -1])
def test_weights_of_one_sign_overflow_nothing(backend, sign):
    kernel = sign * (1 + np.abs(normal(256, 64)) / 50)
    with use(backend):
        assert error(Int8Matrix.of(kernel)(tf.ones([5, 256])), np.ones((5, 256)) @ kernel) < 0.03


def test_a_row_owes_nothing_to_the_others_and_one_that_is_not_finite_gives_nan(backend):
    left, matrix = normal(150, 40), Int8Matrix.of(normal(40, 70))
    left[0], left[1], left[2, 3], left[3, 4] = 0, 1e20, np.nan, np.inf
    with use(backend):
        together = matrix(left).numpy()
        np.testing.assert_array_equal(together, [matrix(row[None])[0] for row in left])
    assert not together[0].any() and np.isnan(together[2:4]).all()


def test_a_table_gives_vectors_and_chosen_products(backend):
    vectors, left, ids = normal(600, 37), normal(2, 37), tf.constant([[0, 599, 0], [7, 512, 3]])
    table = Int8Table.of(vectors)
    assert error(table.vectors(ids), vectors[ids]) < 0.01
    native, plain = on_both(lambda: table.products(left, ids))
    np.testing.assert_allclose(native, plain, atol=1e-5)


@pytest.mark.parametrize("bias", [normal(37), None])
def test_the_fused_norm_is_the_plain_one(backend, bias):
    inputs = tf.constant(5 + normal(9, 37))
    np.testing.assert_allclose(
        *on_both(lambda: fused_norm(inputs, normal(37, seed=1), bias, 1e-5)), atol=1e-5
    )


def test_top_k_is_the_top_of_the_softmax(backend):
    native, plain = on_both(lambda: softmax_top_k(5 * normal(9, 1001), 6))
    np.testing.assert_array_equal(native[1], plain[1])
    np.testing.assert_allclose(native[0], plain[0], atol=1e-5)


@pytest.mark.parametrize("vectors", [0, 5])
def test_attention_follows_histories_that_branch(backend, vectors):
    offsets = history.Offsets(tf.constant(normal(3, 2)), tf.constant(normal(vectors, 12)))

    def attend():
        held = history.extend(history.empty(3, 6), normal(7, 12), tf.constant([3, 0, 4]))
        held = tuple(tf.gather(x, [2, 0, 2, 1]) for x in held)
        held = history.extend(held, normal(5, 12), tf.constant([1, 2, 1, 1]))
        places = [0, 1, 2, 3, 1], [4, 4, 4, 0, 1], [9, 9, 5, 1, 2]
        return history.attend(tf.constant(normal(5, 6)), held, *map(tf.constant, places), offsets)

    np.testing.assert_allclose(*on_both(attend), atol=1e-5)


def _good_arguments():
    with use("native"):
        [held] = history.extend(history.empty(2, 2), normal(3, 4), [3, 0])
    matrix = Int8Matrix.of(normal(5, 3))
    return {
        "int8_product": [matrix.bias, normal(2, 5), *matrix[:3], 0],
        "chosen_product": [normal(1, 3), np.ones((4, 3), np.int8), [[3]]],
        "normalize": [normal(1, 3), normal(3), normal(3), 0.1],
        "softmax_top_k": [normal(1, 3), 3],
        "extend_history": [held, normal(2, 4), [1, 1]],
        "cached_attention": [normal(1, 2), held, [0], [0], [1], normal(1, 1), normal(0, 4)],
    }


@pytest.mark.parametrize(
    ("op", "place", "wrong"),
    [
        ("int8_product", 0, normal(3, 3)),
        ("int8_product", 0, normal(1, 17)),
        ("int8_product", 1, normal(2, 17)),
        ("int8_product", 3, normal(3)),
        ("int8_product", 5, 5),
        ("chosen_product", 2, [[4]]),
        ("chosen_product", 2, [[-1]]),
        ("normalize", 2, normal(2)),
        ("softmax_top_k", 1, 4),
        ("extend_history", 1, normal(2, 6)),
        ("extend_history", 2, [2, 1]),
        ("extend_history", 2, [3, -1]),
        ("cached_attention", 2, [1]),
        ("cached_attention", 2, [2]),
        ("cached_attention", 4, [0]),
        ("cached_attention", 5, normal(0, 1)),
        ("cached_attention", 5, normal(1, 3)),
        ("cached_attention", 6, normal(2, 4)),
    ],
)
def test_a_bad_argument_is_refused(backend, op, place, wrong):
    function, arguments = getattr(library.load(), f"rbm_{op}"), _good_arguments()[op]
    function(*arguments)
    arguments[place] = wrong
    with pytest.raises(tf.errors.InvalidArgumentError):
        function(*arguments)
