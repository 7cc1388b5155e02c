import numpy as np
import pytest

from rbm_tf.ops import backend as backends
from rbm_tf.ops.log_space import LOG_ZERO, is_possible
from rbm_tf.search.beam import Hypotheses, beam_search, pooled
from rbm_tf.text.sequences import END, START, UNKNOWN
from tests.oracles import GeneratorOracle, weights_of
from tests.tiny import MAX_LENGTH, A, B, enumerable_model, sequences

SOURCES = [[A, 7, A], [6, B], [B], [6, 7, 8, A]]


@pytest.fixture(scope="module")
def generator():
    return enumerable_model().generator.network


def search(generator, source, beam_size, max_length=MAX_LENGTH, penalty=1.0, ban_unknown=False):
    """For each source, its sentences and their scores, best first."""
    encoded = generator.encode(source)
    found = beam_search(generator, encoded, beam_size, max_length, penalty, ban_unknown)
    return [
        {tuple(y[y > 0].tolist()): s for y, s in zip(ids, scores, strict=True) if is_possible(s)}
        for ids, scores in zip(found.ids.numpy(), found.scores.numpy(), strict=True)
    ]


@pytest.mark.parametrize(("penalty", "ban_unknown"), [(0.0, False), (1.0, False), (0.6, True)])
def test_a_wide_beam_finds_every_sentence_and_the_best_first(
    generator, backend, penalty, ban_unknown
):
    with backends.use(backend):
        results = search(generator, sequences(SOURCES), 300, MAX_LENGTH, penalty, ban_unknown)
    for source, found in zip(SOURCES, results, strict=True):
        everything = GeneratorOracle(weights_of(generator), source).all_sentences(MAX_LENGTH)
        exact = {
            y: np.log(p) / len(y) ** penalty
            for y, p in everything.items()
            if not (ban_unknown and UNKNOWN in y)
        }
        assert found == pytest.approx(exact, abs=1e-4)
        assert next(iter(found)) == max(exact, key=exact.get)
        assert [*found.values()] == sorted(found.values(), reverse=True)


def test_a_beam_of_one_is_greedy(generator):
    for source, found in zip(SOURCES, search(generator, sequences(SOURCES), 1, 6), strict=True):
        oracle = GeneratorOracle(weights_of(generator), source)
        words, state = [START], oracle.start
        while len(words) <= 6 and words[-1] != END:
            probabilities, state = oracle.step(words[-1], state)
            words.append(probabilities.argmax())
        assert list(found) == [tuple(words[1:])]


def test_padding_and_batch_mates_change_nothing(generator):
    together = search(generator, sequences(SOURCES, 8), 3, 7)
    for source, found in zip(SOURCES, together, strict=True):
        assert len(found) == 3
        assert found == pytest.approx(search(generator, sequences([source]), 3, 7)[0], abs=1e-5)


def test_pooled_searches_give_each_sentence_once_and_the_best_first():
    ids = np.array([[[5], [6]], [[7], [5]], [[5], [0]], [[8], [9]]], np.int32)
    scores = np.array([[-2, -4], [-1, -3], [-2, LOG_ZERO], [-1, -3]], np.float32)
    found = pooled(Hypotheses(ids, scores), 2)
    assert found.ids.numpy()[:, :3, 0].tolist() == [[7, 5, 6], [8, 5, 9]]
    assert found.scores.numpy()[:, :3].tolist() == [[-1, -2, -4], [-1, -2, -3]]
    assert not is_possible(found.scores[:, 3]).numpy().any()
