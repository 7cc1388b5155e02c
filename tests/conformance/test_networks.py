"""What search and training assume of every network."""

import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.config.presets import load_config
from rbm_tf.models import architectures
from rbm_tf.models.pretrained.families import MODEL_TYPES
from rbm_tf.models.pretrained.fetching import fetch
from rbm_tf.ops import random
from rbm_tf.ops.log_space import is_possible
from rbm_tf.ops.loops import gather_rows
from rbm_tf.search.beam import beam_search
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.sequences import PAD, START, Sequences
from rbm_tf.text.tokenizer import to_tensor, tokenize
from tests.conformance.architectures import EVALUATORS, GENERATORS, settings

SOURCES = ["How far is Oslo from Lima?", "who", "What is the price of it, then?"]
TARGETS = ["how far", "Who is it?", "the price"]
WORDS = ["how", "far", "is", "who", "it", "the", "price", "?"]


def built(part, name, folder):
    config = load_config({part: settings(part, name, folder, layers=2)})
    if pretrained := getattr(config, part).pretrained:
        base = fetch(pretrained, None, MODEL_TYPES[part])
        made = getattr(architectures, f"pretrained_{part}")(config, base)
    elif part == "generator":
        made = architectures.new_generator(config, Vocabulary(dict(zip(WORDS, WORDS, strict=True))))
    else:
        made = architectures.new_evaluator(config, WORDS, 8)
    # Adapters and new heads start at zero, where a fault in them would not show.
    rng = np.random.default_rng(0)
    for weight in made.network.weights:
        weight.assign_add(rng.normal(0, 0.2, weight.shape).astype(np.float32))
    return made


@pytest.fixture(scope="module", params=GENERATORS)
def generator(request, tmp_path_factory):
    return built("generator", request.param, tmp_path_factory.mktemp("bases"))


@pytest.fixture(scope="module", params=EVALUATORS)
def evaluator(request, tmp_path_factory):
    return built("evaluator", request.param, tmp_path_factory.mktemp("bases"))


def tokens(texts):
    return tokenize(to_tensor(texts), 16)


def pairs(codec, rows=slice(None)):
    source = tokens(SOURCES[rows])
    return codec.encode_source(source), codec.encode_target(tokens(TARGETS[rows]), source, 8)


def test_steps_on_shared_memory_sum_to_one_and_equal_teacher_forcing(generator):
    codec, network = generator
    source, target = pairs(codec)
    encoded, sentences = network.encode(source), tf.constant([2, 0, 2, 1, 2])
    forced = gather_rows(network.teacher_force(encoded, target).log_probs, sentences).numpy()
    target, state = gather_rows((target, network.start(encoded)), sentences)
    previous = tf.fill([5], START)
    for position, words in enumerate(tf.transpose(target.ids)):
        following, state = network.step(encoded, sentences, previous, state)
        log_probs, previous = following.log_probs().numpy(), words
        np.testing.assert_allclose(np.exp(log_probs).sum(axis=1), 1, atol=1e-4)
        assert not is_possible(log_probs[:, [PAD, START]]).any()
        chosen = np.where(target.mask[:, position], log_probs[range(5), words], 0)
        np.testing.assert_allclose(chosen, forced[:, position], atol=1e-4)


@pytest.mark.parametrize("dropout", [False, True])
def test_padding_and_batch_mates_change_nothing_for_a_generator(generator, dropout):
    codec, network = generator

    def log_probs(rows, padding):
        keys = random.split(random.fold(1, 0), 3)[rows] if dropout else None
        source, target = (x.with_width(x.ids.shape[1] + padding) for x in pairs(codec, rows))
        return tf.reduce_sum(
            network.teacher_force(network.encode(source, keys), target, keys).log_probs, 1
        )

    np.testing.assert_allclose(
        log_probs(slice(None), 3)[1], log_probs(slice(1, 2), 0)[0], atol=1e-4
    )


def test_beam_search_scores_what_it_writes(generator):
    codec, network = generator
    encoded = network.encode(pairs(codec)[0])
    found = beam_search(network, encoded, 3, 4, 0.0, ban_unknown=True)
    written = Sequences.of_padded(tf.reshape(found.ids, [9, -1]))
    forced = network.teacher_force(gather_rows(encoded, tf.repeat(tf.range(3), 3)), written)
    np.testing.assert_allclose(np.ravel(found.scores), np.sum(forced.log_probs, 1), atol=1e-4)


def test_an_evaluator_ignores_padding_and_batch_mates_and_reads_both_sides(evaluator):
    def logits(sources, targets, padding=0):
        sides = (evaluator.encode(tokens(texts)) for texts in (sources, targets))
        padded = (side.with_width(side.ids.shape[1] + padding) for side in sides)
        return evaluator.network.logits(*padded).numpy()

    together = logits(SOURCES, TARGETS, padding=2)
    for row, (source, target) in enumerate(zip(SOURCES, TARGETS, strict=True)):
        assert logits([source], [target])[0] == pytest.approx(together[row], abs=1e-4)
    assert abs(logits(SOURCES, TARGETS[::-1])[0] - together[0]) > 1e-5
    assert abs(logits(SOURCES[::-1], TARGETS)[0] - together[0]) > 1e-5
    assert np.isfinite(logits(["", "a"], ["", ""])).all()
