"""The pretrained networks against Transformers' own, on published weights."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import log_softmax

from rbm_tf.config.presets import load_config
from rbm_tf.models.architectures import pretrained_evaluator, pretrained_generator
from rbm_tf.models.pretrained.families import MODEL_TYPES
from rbm_tf.models.pretrained.fetching import fetch
from rbm_tf.search.beam import beam_search
from rbm_tf.text.sequences import END, START, Sequences
from rbm_tf.text.tokenizer import to_strings, to_tensor, tokenize

pytestmark = pytest.mark.real_models

# The last is long enough to reach the logarithmic buckets of relative positions.
LONG = "The ferry left at dawn, crossed the strait in thick fog, and docked two hours late. " * 4
SOURCES = ["How far is Earth from the Sun?", "Cancel my 10:30 alarm.", LONG.strip()]
TARGETS = ["What's the distance between Earth and the Sun?", "Turn it off.", LONG[4:].strip()]
LIMIT = 100


@pytest.fixture
def theirs(tmp_path):
    def answer(work, folder, *arguments):
        script, output = Path(__file__).with_name("transformers_answers.py"), tmp_path / "out.npy"
        command = [sys.executable, script, work, folder, output]
        child = subprocess.run(command, input=json.dumps(arguments), capture_output=True, text=True)
        assert child.returncode == 0, child.stderr
        return np.load(output)

    return answer


def generator_of(folder, prefix=""):
    settings = {"pretrained": str(folder), "max_source_length": LIMIT, "prefix": prefix}
    base = fetch(str(folder), None, MODEL_TYPES["generator"])
    return pretrained_generator(load_config({"generator": settings}), base)


def evaluator_of(folder):
    config = load_config({"evaluator": {"pretrained": str(folder), "max_length": LIMIT}})
    return pretrained_evaluator(config, fetch(str(folder), None, MODEL_TYPES["evaluator"]))


def tokens(texts):
    return tokenize(to_tensor(texts), LIMIT)


@pytest.mark.parametrize(
    "name", ["facebook/bart-base", "google-t5/t5-small", "google/flan-t5-small"]
)
def test_a_generators_logits_agree_step_by_step_and_all_at_once(name, hub_folder, theirs):
    expected = theirs("logits", hub_folder(name), SOURCES, TARGETS)
    codec, generator = generator_of(hub_folder(name))
    target = codec.encode_target(tokens(TARGETS), tokens(SOURCES), LIMIT)
    encoded = generator.encode(codec.encode_source(tokens(SOURCES)))
    count = expected.shape[2]
    expected, writable = expected[:, :, codec.base_ids(count, 0)], codec.writable(count)

    state, previous = generator.start(encoded), tf.fill([3], START)
    step = tf.function(
        lambda *rest: (lambda x, state: (x.logits, state))(*generator.step(*rest)),
        reduce_retracing=True,
    )
    for position, words in enumerate(tf.transpose(target.ids)[: max(target.lengths)]):
        logits, state = step(encoded, tf.range(3), previous, state)
        difference = (logits.numpy() - expected[:, position])[target.mask[:, position]]
        assert np.abs(difference[:, writable]).max() < 1e-3
        previous = words

    width = expected.shape[1]
    log_probs = log_softmax(np.where(writable, expected, -np.inf), axis=2)
    chosen = np.take_along_axis(log_probs, target.ids.numpy()[:, :width, None], 2)[:, :, 0]
    forced = generator.teacher_force(encoded, target).log_probs
    np.testing.assert_allclose(forced[target.mask], chosen[target.mask[:, :width]], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "prefix"),
    [("facebook/bart-large-cnn", ""), ("google/flan-t5-small", "Rewrite this sentence: ")],
)
def test_greedy_output_agrees_on_a_fine_tuned_checkpoint(name, prefix, hub_folder, theirs):
    expected = theirs("greedy", hub_folder(name), [prefix + text for text in SOURCES], 24)
    codec, generator = generator_of(hub_folder(name), prefix)
    encoded = generator.encode(codec.encode_source(tokens(SOURCES)))
    # With no length penalty, a beam of one stops at its first END.
    found = Sequences.of_padded(beam_search(generator, encoded, 1, 24, 0.0, True).ids[:, 0])
    pieces = tf.RaggedTensor.from_tensor(found.ids - (END + 1), found.word_counts)
    assert to_strings(codec.tokenizer.decode(pieces)) == expected.tolist()
    assert min(found.lengths) > 3


@pytest.mark.parametrize(
    "name", ["cross-encoder/nli-MiniLM2-L6-H768", "cross-encoder/nli-deberta-v3-xsmall"]
)
def test_an_evaluator_starts_from_the_log_odds_of_entailment(name, hub_folder, theirs):
    expected = theirs("classes", hub_folder(name), SOURCES, TARGETS)
    evaluator = evaluator_of(hub_folder(name))
    sides = [evaluator.encode(tokens(texts)) for texts in (SOURCES, TARGETS)]
    np.testing.assert_allclose(evaluator.network.class_logits(*sides), expected, atol=1e-3)
    entailed = np.exp(log_softmax(expected, axis=1))[:, 1]
    np.testing.assert_allclose(tf.sigmoid(evaluator.network.logits(*sides)), entailed, atol=1e-4)


def test_an_encoder_with_no_head_has_the_same_states(hub_folder, theirs):
    folder = hub_folder("sentence-transformers/all-MiniLM-L6-v2")
    evaluator = evaluator_of(folder)
    states, _ = evaluator.network.states(*(evaluator.encode(tokens(x)) for x in (SOURCES, TARGETS)))
    np.testing.assert_allclose(states, theirs("states", folder, SOURCES, TARGETS), atol=1e-3)
