"""The samplers draw from the exact distribution, and draw the same words on every backend."""

import numpy as np
import pytest
from hypothesis import given
from scipy import stats
from scipy.special import expit

from rbm_tf.ops.copy_scatter import copy_scatter
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.ops.mixture_sampling import sample_categorical, sample_mixture
from tests.ops.cases import SAMPLERS, Scale, arguments, examples, native_only, run, scales

BELOW_ONE = np.nextafter(np.float32(1), np.float32(0))


@native_only
@pytest.mark.parametrize("op", SAMPLERS)
@examples
@given(scale=scales)
def test_same_words_but_for_rounding_at_a_boundary(backend, op, scale):
    inputs = arguments(op, scale)
    (words,) = run(backend, op, inputs)
    nearby = [
        run(
            "reference", op, {**inputs, "uniforms": (inputs["uniforms"] + nudge).clip(0, BELOW_ONE)}
        )[0]
        for nudge in (0, -1e-6, 1e-6)
    ]
    assert (words == nearby).any(axis=0).all()


def test_draws_follow_the_exact_mixture(backend):
    draws = 100_000
    inputs = arguments(copy_scatter, Scale(rows=2, vocabulary=70, seed=1))
    probs = np.exp(run("reference", copy_scatter, inputs)[0].astype(float))
    uniforms = np.random.default_rng(0).random((2, draws), np.float32)
    rows = np.arange(draws, dtype=np.int32) % 2
    generates = uniforms[0] < expit(inputs.pop("switch"))[rows]
    inputs |= {"rows": rows, "logit_rows": np.where(generates, rows, -1), "uniforms": uniforms[1]}
    (words,) = run(backend, sample_mixture, inputs)
    for row, expected in enumerate(probs):
        counts = np.bincount(words[rows == row], minlength=len(expected))
        possible = expected > 0
        assert not counts[~possible].any()
        expected_counts = expected[possible] / expected.sum() * counts.sum()
        assert stats.chisquare(counts[possible], expected_counts).pvalue > 1e-3


def test_the_extreme_uniforms_never_draw_a_masked_class(backend):
    count = 200
    logits = np.full((count, 100), LOG_ZERO, np.float32)
    logits[:, 35:60] = np.random.default_rng(0).normal(size=(count, 25))
    for uniform, expected in ((0, 35), (BELOW_ONE, 59)):
        inputs = {
            "logits": logits,
            "rows": np.arange(count, dtype=np.int32),
            "uniforms": np.full(count, uniform, np.float32),
        }
        assert set(run(backend, sample_categorical, inputs)[0]) == {expected}


def test_no_logits_are_needed_when_every_draw_copies(backend):
    inputs = arguments(sample_mixture)
    inputs["logit_rows"][:] = -1
    (words,) = run(backend, sample_mixture, {**inputs, "logits": inputs["logits"][:0]})
    assert (inputs["source_ids"][inputs["rows"]] == words[:, None]).any(axis=1).all()
