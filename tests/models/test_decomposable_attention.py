import numpy as np

from rbm_tf.config.settings import EvaluatorConfig
from rbm_tf.models.evaluators.contextual_attention import ContextualAttention
from rbm_tf.models.evaluators.decomposable_attention import DecomposableAttention
from rbm_tf.ops import backend as backends
from rbm_tf.ops.compilation import compiled
from tests.oracles import evaluator_logit, weights_of
from tests.tiny import sequences

SOURCES = [[0, 1, 2, 3], [4], [5, 5]]
TARGETS = [[2, 1], [0, 4, 4, 6, 1], []]


def evaluator(**settings):
    return DecomposableAttention(EvaluatorConfig(hidden_size=12, **settings), 7, 8, seed=3)


def test_a_padded_batch_agrees_with_numpy_on_each_pair_alone(backend):
    network = evaluator()
    with backends.use(backend):
        logits = compiled(network.logits)(sequences(SOURCES, 9), sequences(TARGETS, 6))
    pairs = zip(SOURCES, TARGETS, strict=True)
    expected = [evaluator_logit(weights_of(network), 0.25, *pair) for pair in pairs]
    np.testing.assert_allclose(logits, expected, atol=1e-5)
    assert np.ptp(expected) > 0.01


def test_word_order_counts_only_through_the_positional_encodings():
    pairs = sequences([[0, 1, 2]] * 2), sequences([[3, 4, 5], [5, 3, 4]])
    assert np.ptp(evaluator(position_scale=0).logits(*pairs)) < 1e-6
    assert np.ptp(evaluator().logits(*pairs)) > 1e-4


def test_the_contextual_evaluator_sees_order_itself_and_ignores_padding(backend):
    network = ContextualAttention(EvaluatorConfig(hidden_size=12, position_scale=0), 7, 8, seed=3)
    assert np.ptp(network.logits(sequences([[0, 1, 2]] * 2), sequences([[3, 4], [4, 3]]))) > 1e-3
    with backends.use(backend):
        logits = compiled(network.logits)(sequences(SOURCES, 9), sequences(TARGETS, 6))
    pairs = zip(SOURCES, TARGETS, strict=True)
    alone = [network.logits(sequences([x]), sequences([y]))[0] for x, y in pairs]
    np.testing.assert_allclose(logits, alone, rtol=1e-4, atol=1e-5)


def test_the_contextual_evaluator_is_told_what_became_of_each_word():
    network = ContextualAttention(EvaluatorConfig(hidden_size=4), 7, 8, seed=3)
    side, other = (network.read(sequences([ids], 6)) for ids in ([0, 1, 2, 2], [0, 5, 2]))
    facts = np.concatenate(network._facts(side, other, np.zeros([1, 7, 7], np.float32)), axis=2)
    shared, same_before, _, replaced, surplus = np.sign(facts[0, 1:5, :5].T).tolist()
    assert shared == [1, 0, 1, 1]
    assert same_before == [1, 0, 0, 0]
    assert replaced == [0, 1, 0, 0]
    assert surplus == [0, 1, 1, 1]


def test_given_vectors_are_frozen_and_all_have_unit_length():
    network = evaluator(vectors="file", vectors_from="vectors.txt")
    network.set_word_vectors(np.eye(8, dtype=np.float32)[:3])
    table = network.word_vectors.embeddings
    np.testing.assert_array_equal(table[:3], np.eye(8)[:3])
    np.testing.assert_allclose(np.linalg.norm(table, axis=1), 1, atol=1e-6)
    assert len(network.trainable_weights) == len(evaluator().trainable_weights) - 1
    assert not any(weight is table for weight in network.trainable_weights)
