"""The custom ops answer bad arguments with an error or NaN, and never with a crash."""

import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.ops import library
from rbm_tf.ops.attention import additive_attention
from rbm_tf.ops.copy_scatter import copy_scatter
from rbm_tf.ops.lstm import lstm_gates
from rbm_tf.ops.mixture_sampling import sample_categorical, sample_mixture
from rbm_tf.ops.mixture_top_k import mixture_top_k
from rbm_tf.ops.product import add_product
from tests.ops.cases import DIFFERENTIABLE, OPS, SAMPLERS, SMALL, arguments, native_only, run

pytestmark = native_only

EXTENDED = SMALL.vocabulary + SMALL.width
# Sizes that no other argument repeats, so that any value is right.
FREE_AXES = {
    (additive_attention, "values", 2),
    *((op, "logits", 1) for op in OPS),
    *((op, "logits", 0) for op in SAMPLERS),
}


@pytest.mark.parametrize("op", OPS)
def test_every_wrong_rank_and_size_is_refused(backend, op):
    inputs = arguments(op)
    for key, value in inputs.items():
        axes = [axis for axis in range(value.ndim) if (op, key, axis) not in FREE_AXES]
        for wrong in [value[None], *(np.repeat(value, 2, axis) for axis in axes)]:
            with pytest.raises(tf.errors.InvalidArgumentError, match=r"have shape|four times"):
                run(backend, op, {**inputs, key: wrong})


@pytest.mark.parametrize(
    ("op", "name", "order"),
    [
        (additive_attention, "additive_attention", "query keys values weight lengths sentences"),
        (lstm_gates, "lstm_gates", "gates cell"),
        (copy_scatter, "copy_scatter", "logits switch log_attention source_ids"),
    ],
)
def test_gradient_ops_check_their_extra_inputs(backend, op, name, order):
    inputs = arguments(op)
    outputs = run(backend, op, inputs)
    forward = [inputs[key] for key in order.split()]
    extras = outputs if op is lstm_gates else [outputs[0], *outputs]
    gradient = getattr(library.load(), f"rbm_{name}_grad")
    gradient(*forward, *extras)
    for index, extra in enumerate(extras):
        with pytest.raises(tf.errors.InvalidArgumentError, match="must have shape"):
            gradient(*forward, *extras[:index], extra[:, 1:], *extras[index + 1 :])


@pytest.mark.parametrize(
    ("op", "key", "low", "high"),
    [
        (additive_attention, "lengths", 1, SMALL.width),
        (additive_attention, "sentences", 0, SMALL.batch - 1),
        (copy_scatter, "source_ids", 0, EXTENDED - 1),
        (mixture_top_k, "source_ids", 0, EXTENDED - 1),
        (mixture_top_k, "count", 0, EXTENDED),
        (mixture_top_k, "banned", -1, EXTENDED - 1),
        (sample_categorical, "rows", 0, SMALL.rows - 1),
        (sample_mixture, "source_ids", 0, EXTENDED - 1),
        (sample_mixture, "rows", 0, SMALL.rows - 1),
        (sample_mixture, "logit_rows", -1, SMALL.rows - 1),
    ],
)
def test_ids_must_be_in_range(backend, op, key, low, high):
    inputs = arguments(op)
    inputs[key] = np.array(inputs.get(key, 0), np.int32)
    for allowed, refused in ((low, low - 1), (high, high + 1)):
        inputs[key].flat[-1] = allowed
        run(backend, op, inputs)
        inputs[key].flat[-1] = refused
        with pytest.raises(tf.errors.InvalidArgumentError, match=f"{key} holds {refused},"):
            run(backend, op, inputs)


@pytest.mark.parametrize("op", [copy_scatter, mixture_top_k, *SAMPLERS])
def test_an_empty_vocabulary_is_refused(backend, op):
    inputs = arguments(op)
    with pytest.raises(tf.errors.InvalidArgumentError, match="at least one"):
        run(backend, op, {**inputs, "logits": inputs["logits"][:, :0]})


def test_a_product_of_no_terms_is_refused(backend):
    with pytest.raises(tf.errors.InvalidArgumentError, match="at least one"):
        run(backend, add_product, arguments(add_product, SMALL._replace(size=0)))


@pytest.mark.parametrize("op", [*DIFFERENTIABLE, mixture_top_k])
def test_one_nan_reaches_the_output(backend, op):
    for key in [key for key, value in arguments(op).items() if value.dtype == np.float32]:
        inputs = arguments(op)
        if op is additive_attention:
            inputs["sentences"][0] = 0
        inputs[key].flat[0] = np.nan
        outputs = run(backend, op, inputs)
        assert any(np.isnan(output).any() for output in outputs), key
        if op is mixture_top_k:
            assert np.isin(outputs[1], range(EXTENDED)).all()


@pytest.mark.parametrize("op", SAMPLERS)
@pytest.mark.parametrize(
    ("key", "columns", "value"),
    [
        ("logits", 35, np.nan),
        ("logits", 3, np.inf),
        ("logits", slice(None), -np.inf),
        *(("uniforms", 3, uniform) for uniform in (np.nan, -0.1, 1.0)),
    ],
)
def test_nothing_is_drawn_from_nonsense(backend, op, key, columns, value):
    inputs = arguments(op)
    inputs[key][..., columns] = value
    with pytest.raises(tf.errors.InvalidArgumentError, match="cannot draw"):
        run(backend, op, inputs)
