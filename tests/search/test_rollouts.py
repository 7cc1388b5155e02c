import collections

import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.ops import backend as backends
from rbm_tf.ops import random
from rbm_tf.search.rollouts import roll_out
from rbm_tf.text.sequences import END
from tests.oracles import GeneratorOracle, weights_of
from tests.tiny import (
    MAX_LENGTH,
    A,
    B,
    as_tuples,
    enumerable_model,
    sequences,
    toy_reward,
    toy_scorer,
)

SOURCES = [[A, 7, A], [6, B]]


@pytest.fixture(scope="module")
def generator():
    return enumerable_model().generator.network


def keys(count):
    return random.split(random.fold(3, 0), count)


def test_q_values_match_the_exact_expectations(generator, backend):
    sources, rollouts = SOURCES * 6, 250 if backend == "xla" else 1000
    with backends.use(backend):
        episodes = roll_out(
            generator, sequences(sources), toy_scorer, keys(12), rollouts, MAX_LENGTH
        )
    sampled = as_tuples(episodes.actions)
    assert {len(sentence) for sentence in sampled} >= {1, 3}
    for source, sentence, values in zip(sources, sampled, episodes.values.numpy(), strict=True):
        everything = GeneratorOracle(weights_of(generator), source).all_sentences(MAX_LENGTH)
        for t in range(1, len(sentence) + 1):
            endings = {y: p for y, p in everything.items() if y[:t] == sentence[:t]}
            rewards, weights = np.array([*map(toy_reward, endings)]), [*endings.values()]
            mean = np.average(rewards, weights=weights)
            error = np.sqrt(np.average((rewards - mean) ** 2, weights=weights) / rollouts)
            assert values[t - 1] == pytest.approx(mean, abs=4 * error + 1e-4)
        assert not values[len(sentence) :].any()
    np.testing.assert_allclose(episodes.rewards, [*map(toy_reward, sampled)])


def test_sampled_sentences_follow_the_exact_distribution(generator, backend):
    count = 8000
    with backends.use(backend):
        source = sequences(SOURCES[:1] * count)
        episodes = roll_out(generator, source, toy_scorer, keys(count), 0, MAX_LENGTH)
    exact = GeneratorOracle(weights_of(generator), SOURCES[0]).all_sentences(MAX_LENGTH)
    drawn = collections.Counter(as_tuples(episodes.actions))
    assert set(drawn) <= set(exact)
    common = [sentence for sentence, p in exact.items() if p * count >= 5]
    chi_square = sum((drawn[y] - exact[y] * count) ** 2 / (exact[y] * count) for y in common)
    assert len(common) > 20
    assert chi_square < len(common) + 4 * np.sqrt(2 * len(common))


def test_without_rollouts_every_word_gets_the_sentences_reward(generator):
    episodes = roll_out(generator, sequences(SOURCES * 4), toy_scorer, keys(8), 0, MAX_LENGTH)
    expected = np.where(episodes.actions.mask, episodes.rewards[:, None], 0)
    np.testing.assert_array_equal(episodes.values, expected)


def test_the_same_keys_give_the_same_episodes_in_any_batch_and_on_any_backend(generator, backend):
    with backends.use(backend):
        together = roll_out(generator, sequences(SOURCES * 3, 5), toy_scorer, keys(6), 3, 9)
    for row, source in enumerate(SOURCES * 3):
        alone = roll_out(generator, sequences([source]), toy_scorer, keys(6)[row : row + 1], 3, 9)
        assert as_tuples(alone.actions) == [as_tuples(together.actions)[row]]
        np.testing.assert_allclose(
            alone.values[0], together.values[row, : alone.values.shape[1]], rtol=1e-6
        )


def test_no_prefix_is_stepped_twice_and_no_sentence_scored_twice(generator, monkeypatch):
    stepped, scored, real_step = [], [], generator.step

    def step(encoded, sentences, *rest):
        stepped.append(len(sentences))
        return real_step(encoded, sentences, *rest)

    def scorer(sentences, candidates):
        scored.extend(zip(sentences.numpy(), as_tuples(candidates), strict=True))
        return tf.zeros(len(sentences))

    monkeypatch.setattr(type(generator), "step", lambda _, *arguments: step(*arguments))
    roll_out(generator, sequences(SOURCES * 5), scorer, keys(10), 4, 6)
    assert len(scored) == len(set(scored))
    prefixes = {(row, y[:t]) for row, y in scored for t in range(len(y))}
    assert sum(stepped) == len(prefixes)
    assert all(END not in y[:-1] and (y[-1] == END or len(y) == 6) for _, y in scored)
