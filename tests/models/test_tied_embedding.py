"""A generator that reads and writes words with the same vectors."""

import numpy as np
import pytest
import tensorflow as tf

from rbm_tf import RbmError
from rbm_tf.config.presets import load_config
from rbm_tf.models.layers.building import named_weights
from rbm_tf.training import starting
from rbm_tf.training.new_words import with_new_words
from tests.tiny import FIRST_COPIED, A, B, enumerable_model

TIED = {"generator.tied_embedding": True}


def direction(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def test_a_word_is_read_as_its_column_of_the_projection_and_trains_it():
    network = enumerable_model(TIED).generator.network
    assert "embedding/embeddings" not in named_weights(network)
    kernel = network.to_vocabulary.kernel
    with tf.GradientTape() as tape:
        vectors = network.embed(tf.constant([[B, A, FIRST_COPIED]]))
    columns = kernel.numpy().T[[B, A, 1]]
    np.testing.assert_allclose(direction(vectors[0]), direction(columns), atol=1e-6)
    gradient = tf.convert_to_tensor(tape.gradient(vectors, kernel.value)).numpy()
    assert np.flatnonzero(gradient.any(axis=0)).tolist() == [1, A, B]


def test_words_start_from_the_encoders_vectors(monkeypatch):
    found = ["pear"], np.array([[0.6, 0.0, 0.8]], np.float32)
    monkeypatch.setattr(starting, "vectors_from_encoder", lambda *_: found)
    config = enumerable_model(TIED | {"generator.vectors_from": "an/encoder"}).config
    vocabulary, network = starting._new_generator(config, ["fig fig pear"])
    fig, pear = direction(network.embed(vocabulary.table[tf.constant(["fig", "pear"])]))
    np.testing.assert_allclose(pear, found[1][0], atol=1e-6)
    assert not np.allclose(fig, pear, atol=0.01)


def test_a_new_word_is_first_read_as_the_unknown_one():
    model = enumerable_model(TIED | {"generator.new_words": 1})
    grown = with_new_words(model.config, model.generator, ["fig"] * 3)
    before = model.generator.network.embed(tf.constant([A, FIRST_COPIED]))
    np.testing.assert_allclose(grown.network.embed(tf.constant([A, FIRST_COPIED])), before)
    assert len(grown.codec) == FIRST_COPIED + 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tied_embedding": True, "architecture": "vae"}, "pointer or attentive"),
        ({"vectors_from": "an/encoder"}, "needs generator.tied_embedding"),
    ],
)
def test_settings_that_would_do_nothing_are_refused(settings, message):
    with pytest.raises(RbmError, match=message):
        load_config({"generator": settings})
