import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.config.settings import GeneratorConfig
from rbm_tf.models.generators.pointer_generator import PointerGenerator
from rbm_tf.ops import backend as backends
from rbm_tf.ops import random
from rbm_tf.ops.compilation import compiled
from rbm_tf.text.sequences import END, PAD, START, UNKNOWN
from tests.oracles import GeneratorOracle, weights_of
from tests.tiny import A, B, enumerable_model, sequences

# Repeated known words, repeated unknown words, and a sentence of one word.
SOURCES = [[A, 7, A, 7, 10], [6], [B, B, 8]]
TARGETS = [[7, A, UNKNOWN, 10, END], [B, 6, END], [8, B]]


@pytest.fixture
def generator():
    return enumerable_model().generator.network


def forced_log_probs(generator, source, target, keys=None):
    def force(source, target):
        return generator.teacher_force(generator.encode(source, keys), target, keys).log_probs

    return compiled(force)(source, target)


def stepwise_distributions(generator, source, target):
    """[batch, position, extended id], with the rows in reverse so that they index the memory."""
    rows = tf.range(len(source.ids))[::-1]
    encoded = generator.encode(source)
    state = [part[::-1] for part in encoded.initial_state]
    found, previous = [], tf.fill([len(rows)], START)
    for words in tf.transpose(target.ids[::-1]):
        following, state = generator.step(encoded, rows, previous, state)
        found.append(following.log_probs())
        previous = words
    return np.stack(found, axis=1)[::-1]


def test_parameter_count_at_the_papers_sizes():
    assert PointerGenerator(GeneratorConfig(), 5000, seed=1).count_params() == 4_175_753


def test_teacher_forcing_agrees_with_numpy(generator, backend):
    with backends.use(backend):
        log_probs = forced_log_probs(generator, sequences(SOURCES), sequences(TARGETS)).numpy()
    for row, source, target in zip(log_probs, SOURCES, TARGETS, strict=True):
        expected = GeneratorOracle(weights_of(generator), source).word_probabilities(target)
        np.testing.assert_allclose(row[: len(target)], np.log(expected), atol=1e-4)
        assert not row[len(target) :].any()


def test_each_distribution_sums_to_one_over_the_words_that_can_be_written(generator, backend):
    with backends.use(backend):
        log_probs = stepwise_distributions(generator, sequences(SOURCES), sequences(TARGETS))
    np.testing.assert_allclose(np.exp(log_probs).sum(axis=2), 1, atol=1e-5)
    for row, source in zip(np.exp(log_probs), SOURCES, strict=True):
        assert set(np.flatnonzero(row.sum(axis=0))) == {UNKNOWN, END, A, B, *source} - {PAD}


def test_stepwise_log_probabilities_equal_teacher_forced_ones(generator, backend):
    source, target = sequences(SOURCES), sequences(TARGETS)
    with backends.use(backend):
        stepwise = stepwise_distributions(generator, source, target)
        forced = forced_log_probs(generator, source, target)
    chosen = np.take_along_axis(stepwise, target.ids.numpy()[:, :, None], axis=2)[:, :, 0]
    np.testing.assert_allclose(chosen[target.mask], forced[target.mask], atol=1e-5)


@pytest.mark.parametrize("dropout", [False, True])
def test_padding_and_batch_mates_change_nothing(generator, dropout):
    keys = random.split(random.fold(1, 0), 3) if dropout else None
    together = forced_log_probs(generator, sequences(SOURCES, 9), sequences(TARGETS, 7), keys)
    for row, (source, target) in enumerate(zip(SOURCES, TARGETS, strict=True)):
        own_keys = keys[row : row + 1] if dropout else None
        alone = forced_log_probs(generator, sequences([source]), sequences([target]), own_keys)
        np.testing.assert_allclose(together[row, : len(target)], alone[0], atol=1e-5)


def test_dropout_acts_only_with_keys(generator):
    inputs = generator, sequences(SOURCES), sequences(TARGETS)
    dropped = forced_log_probs(*inputs, random.split(random.fold(1, 0), 3))
    assert np.abs(dropped - forced_log_probs(*inputs)).max() > 0.05


@pytest.mark.parametrize("bias", [-200.0, 200.0])
def test_a_saturated_switch_makes_no_nan(generator, bias):
    generator.switch.bias.assign([bias])
    with tf.GradientTape() as tape:
        total = tf.reduce_sum(forced_log_probs(generator, sequences(SOURCES), sequences(TARGETS)))
    assert -1500 < total < -200
    assert np.isfinite(tf.linalg.global_norm(tape.gradient(total, generator.trainable_weights)))


def test_the_seed_alone_decides_the_first_weights():
    config = GeneratorConfig(embedding_size=4, hidden_size=4, attention_size=4)
    first, same, other = (PointerGenerator(config, 9, seed).get_weights() for seed in (1, 1, 2))
    assert all(map(np.array_equal, first, same))
    assert not any(np.array_equal(a, b) for a, b in zip(first, other, strict=True) if a.ndim == 2)
