"""A network in int8 is the float32 one, but for rounding."""

import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.config.presets import load_config
from rbm_tf.models.architectures import new_generator, pretrained_evaluator, pretrained_generator
from rbm_tf.models.int8.conversion import to_int8
from rbm_tf.models.int8.shortlist import Projection, Shortlist
from rbm_tf.models.model import Model
from rbm_tf.models.pretrained.families import MODEL_TYPES
from rbm_tf.models.pretrained.fetching import fetch
from rbm_tf.ops import precision
from rbm_tf.ops.backend import use
from rbm_tf.ops.compilation import graph_function
from rbm_tf.ops.int8 import Int8Table
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.search.beam import beam_search
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.sequences import END, PAD, Sequences
from tests.tiny import sequences
from tests.tiny_bases import EVALUATORS, GENERATORS, write_base

RNG = np.random.default_rng(0)
SOURCES = sequences([RNG.integers(10, 30, n).tolist() for n in (3, 20, 1, 9, 5, 12)])
TARGETS = sequences([[*RNG.integers(10, 30, n).tolist(), END] for n in (5, 2, 20, 0, 8, 8)])
RECURRENT = ("pointer", "attentive", "residual_lstm", "vae")
not_xla = pytest.mark.parametrize("backend", ["reference", "native"], indirect=True)


def built(folder, kind, int8, fine_tuning="adapter"):
    """Its own weights have moved well away from where they start."""
    part = "evaluator" if kind in EVALUATORS else "generator"
    if kind in RECURRENT:
        sizes = {"embedding_size": 16, "hidden_size": 16, "attention_size": 16, "latent_size": 8}
        config = load_config({part: {"architecture": kind, "layers": 2, **sizes}})
        held = new_generator(config, Vocabulary({f"w{i}": f"w{i}" for i in range(30)}))
    else:
        name = write_base(folder / kind, kind, layers=2)
        config = load_config({part: {"pretrained": name, "fine_tuning": fine_tuning}})
        build = pretrained_generator if part == "generator" else pretrained_evaluator
        held = build(config, fetch(name, None, MODEL_TYPES[part]), int8)
    rng = np.random.default_rng(1)
    for weight in held.network.weights:
        weight.assign_add(rng.normal(0, 0.2 if kind in RECURRENT else 0.05, weight.shape))
    model = Model(config, **{part: held})
    return (to_int8(model) if int8 else model).network(part)


def assert_only_rounded(rounded, exact):
    assert 0 < np.abs(rounded - exact).mean() < 0.08 * np.std(exact)


@not_xla
@pytest.mark.parametrize(
    ("kind", "fine_tuning"), [*((x, "adapter") for x in GENERATORS + RECURRENT), ("bart", "full")]
)
def test_a_generator_gives_nearly_the_same_probabilities(tmp_path, backend, kind, fine_tuning):
    networks = [built(tmp_path, kind, int8, fine_tuning) for int8 in (True, False)]
    with use(backend):
        found = [x.teacher_force(x.encode(SOURCES), TARGETS).log_probs for x in networks]
    is_written = TARGETS.mask & (found[1] > LOG_ZERO / 2)
    assert_only_rounded(*(x[is_written] for x in found))


@not_xla
@pytest.mark.parametrize(
    ("kind", "fine_tuning"), [("bart", "adapter"), ("deberta", "adapter"), ("bart", "full")]
)
def test_mixed_int8_rounds_the_gradient_only_through_a_frozen_base_and_native_kernels(
    tmp_path, backend, kind, fine_tuning
):
    network = built(tmp_path, kind, False, fine_tuning)

    def gradient(name):
        with use(backend), precision.use(name), tf.GradientTape() as tape:
            if kind in EVALUATORS:
                outputs = network.logits(SOURCES, TARGETS)
            else:
                outputs = network.teacher_force(network.encode(SOURCES), TARGETS).log_probs
            found = tape.gradient(outputs, network.trainable_variables)
        return np.concatenate([np.ravel(tf.convert_to_tensor(x)) for x in found])

    rounded, exact = map(gradient, ("mixed_int8", "float32"))
    error = np.linalg.norm(rounded - exact) / np.linalg.norm(exact)
    assert 0 < error < 0.15 if (backend, fine_tuning) == ("native", "adapter") else error == 0


@not_xla
@pytest.mark.parametrize("kind", EVALUATORS)
def test_an_evaluator_gives_nearly_the_same_logits(tmp_path, backend, kind):
    rng = np.random.default_rng(2)
    pairs = [sequences([rng.integers(5, 30, 1 + i % n) for i in range(60)]) for n in (7, 11)]
    with use(backend):
        found = [built(tmp_path, kind, int8).logits(*pairs) for int8 in (True, False)]
    assert np.corrcoef(*found)[0, 1] > 0.99 and np.abs(found[0] - found[1]).mean() < 0.05


@not_xla
@pytest.mark.parametrize("kind", ["bart", "flan"])
def test_a_search_scores_as_a_whole_pass_does_however_its_beams_branch(tmp_path, backend, kind):
    network = built(tmp_path, kind, int8=True)
    search = graph_function(
        lambda sources: beam_search(network, network.encode(sources), 4, 6, 0.0, False),
        [Sequences(tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None], tf.int32))],
        backend,
    )
    ids, scores = search(SOURCES)
    with use(backend):
        forced = network.teacher_force(network.encode(SOURCES), Sequences.of_padded(ids[:, 2]))
    np.testing.assert_allclose(
        scores[:, 2], tf.reduce_sum(forced.log_probs, 1), atol=1e-4 if backend == "native" else 0.1
    )


@pytest.mark.parametrize("backend", ["native"], indirect=True)
@pytest.mark.parametrize("kind", [*GENERATORS, *EVALUATORS, *RECURRENT])
def test_batch_mates_change_not_one_bit(tmp_path, backend, kind):
    network = built(tmp_path, kind, int8=True)

    def results(source, target):
        if kind in EVALUATORS:
            return network.logits(source, target)
        return beam_search(network, network.encode(source), 3, 4, 0.0, False).scores

    with use(backend):
        together = results(SOURCES, TARGETS)
        for row in (0, 4):
            alone = (sequences([x.ids[row, : x.lengths[row]].numpy()]) for x in (SOURCES, TARGETS))
            np.testing.assert_allclose(results(*alone)[0], together[row], rtol=2e-6, atol=2e-6)


@not_xla
def test_the_shortlist_finds_frequent_rare_and_source_words_once_each(backend):
    rng = np.random.default_rng(3)
    vectors = rng.standard_normal((9000, 96), np.float32) * np.float32([3] * 16 + [1] * 80)
    # These two have nothing in the main directions, so no estimate can find them.
    vectors[[5000, 6000], :16] = 0
    bias = np.where(np.arange(9000) == PAD, LOG_ZERO, 0).astype(np.float32)
    wanted = [7, 1124, 1125, 8999, 5000, 6000]
    features = tf.constant(np.float32([[1] * 16 + [4] * 80]) * vectors[wanted] / 25)
    sources = tf.constant([[1125, 5000, 7, 5000, PAD]] * len(wanted))
    listed, whole = (
        Shortlist(vectors.copy(), bias, Int8Table.of(vectors)),
        Projection(vectors, bias),
    )
    with use(backend):
        found, exact = (x(features, x.own_words(sources)) for x in (listed, whole))
        log_probs, ids = (x.numpy() for x in found.top_k(20, None))
        expected = exact.top_k(20, None)
        np.testing.assert_array_equal(found.log_probs(), exact.log_probs())
    assert expected[1][:, 0].numpy().tolist() == wanted
    assert ids[:5, 0].tolist() == wanted[:5] and 6000 not in ids[5]
    assert all(len(set(row)) == len(row) for row in ids)
    np.testing.assert_allclose(log_probs[:5, 0], expected[0][:5, 0], atol=0.3)
