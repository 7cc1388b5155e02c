"""The degree of change that a generator is told."""

from pathlib import Path

import numpy as np
import pytest

import rbm_tf
from rbm_tf.config.presets import load_config
from rbm_tf.inference.module import ServingModule
from rbm_tf.models.architectures import pretrained_generator
from rbm_tf.models.model import Model
from rbm_tf.models.pretrained.fetching import fetch
from rbm_tf.storage.manifest import Manifest
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.text.codecs import degrees
from rbm_tf.text.tokenizer import to_tensor, tokenize
from rbm_tf.training.planning.origin import inherit_shapes
from rbm_tf.training.planning.resuming import check_settings
from tests.tiny_bases import write_base

SOURCES = tokenize(to_tensor(["a b c d"] * 4), 10)
TARGETS = tokenize(to_tensor(["A b c d", "a b x d", "x y", "a b c d e f g"]), 10)


def test_change_is_the_share_of_new_word_pairs():
    np.testing.assert_allclose(degrees.change(SOURCES, TARGETS), [0, 2 / 5, 1, 4 / 8])


def test_training_reads_the_targets_degree_and_decoding_the_novelty(tmp_path):
    base = write_base(tmp_path / "t5", "t5")
    config = load_config(
        {"generator": {"pretrained": base, "degrees": True}, "decode": {"novelty": 0.7}}
    )
    model = Model(config, pretrained_generator(config, fetch(base, None, ["t5"])))
    codec = model.generator.codec
    codec._tags = np.arange(10, dtype=np.int32).reshape(5, 2)  # so that each tag can be told
    source, plain = model.encode_pairs(SOURCES, TARGETS)[0], codec.encode_source(SOURCES)
    assert (source.ids[:, 0] // 2).numpy().tolist() == [0, 2, 4, 2]
    np.testing.assert_array_equal(source.ids[:, 2:], plain.ids)
    np.testing.assert_array_equal(source.lengths, plain.lengths + 2)
    assert (model.encode_source(SOURCES).ids[:, 0] // 2).numpy().tolist() == [3] * 4


def test_novelty_picks_the_tag_and_prices_no_copying(tmp_path):
    generator = {"pretrained": write_base(tmp_path / "bart", "bart"), "degrees": True}
    settings = {"stages": ["reinforce"], "generator": generator | {"max_target_length": 4}}
    once = {"steps": 1, "batch_size": 2, "validation_examples": 2, "rollouts": 0}
    settings |= {"synthetic_pairs": 60, "reinforce": once | {"reward": "rouge2"}}
    settings["decode"] = {"checks": False}
    paraphraser = rbm_tf.train(model_dir=tmp_path / "model", overrides=settings)
    low, as_low, high = (paraphraser.paraphrase(["Who is it?"], novelty=x) for x in (0, 0.15, 0.9))
    assert low == as_low != high


def test_a_spread_searches_a_band_on_either_side_with_half_the_beam_each(tmp_path):
    base = write_base(tmp_path / "bart", "bart")
    generator = {"pretrained": base, "degrees": True, "max_target_length": 4}
    plain, spread = (
        load_config({"generator": generator, "decode": {"skip_copies": False, "novelty_spread": x}})
        for x in (0, 0.3)
    )
    network = pretrained_generator(plain, fetch(base, None, ["bart"]))
    plain, spread = (rbm_tf.Paraphraser(Model(x, network), "reference") for x in (plain, spread))
    texts = ["Who is it?", "How far is the old book?"]
    sides = [plain.paraphrase(texts, 2, novelty=x, beam_size=2) for x in (0.2, 0.8)]
    assert sides[0] != sides[1]
    for found, low, high in zip(spread.paraphrase(texts, 4, novelty=0.5), *sides, strict=True):
        best = {x.text: x.score for x in sorted([*low, *high], key=lambda x: x.score)}
        assert {x.text: x.score for x in found} == pytest.approx(best, rel=1e-4)


def test_the_spread_and_the_price_of_a_shortfall_need_only_a_servers_ops(tmp_path):
    base = write_base(tmp_path / "bart", "bart")
    decode = {"novelty_spread": 0.2, "change_weight": 0.5, "protect": True, "english_only": True}
    config = load_config({"generator": {"pretrained": base, "degrees": True}, "decode": decode})
    model = Model(config, pretrained_generator(config, fetch(base, None, ["bart"])))
    graph = ServingModule(model, "reference").search.get_concrete_function().graph.as_graph_def()
    nodes = [*graph.node, *(node for x in graph.library.function for node in x.node_def)]
    allowed = (Path(__file__).parents[1] / "inference/server_ops.txt").read_text().split()
    assert {node.op for node in nodes} - set(allowed) == set()


@pytest.mark.parametrize("spread", [0.01, 0.1, 0.2, 1])
def test_the_two_sides_never_share_a_band(spread):
    sides = degrees.either_side(np.linspace(0, 1, 101, dtype=np.float32), spread)
    low, high = np.minimum(5 * sides.numpy(), 4).astype(int).T
    assert (low >= 0).all() and (low < high).all()


def test_only_a_pretrained_generator_reads_degrees():
    with pytest.raises(rbm_tf.RbmError, match="degrees needs a pretrained model"):
        load_config({"generator": {"degrees": True}})


def test_the_band_is_inherited_and_cannot_change_in_the_middle_of_a_stage(tmp_path):
    generator = {"pretrained": write_base(tmp_path / "bart", "bart"), "degrees": True}
    first = load_config({"generator": generator, "decode": {"novelty": 0.5}})
    assert inherit_shapes(load_config("transformer"), first, ["generator"]).decode.novelty == 0.5
    asked = load_config("transformer", {"decode.novelty": 0})
    assert inherit_shapes(asked, first, ["generator"]).decode.novelty == 0

    directory = ModelDirectory(tmp_path / "model")
    directory.write_config(first)
    changed = load_config(first.model_dump(), {"decode.novelty": 0.9})
    check_settings(changed, Manifest(stages={"reinforce": {"outcome": "completed"}}), directory)
    with pytest.raises(rbm_tf.RbmError, match=r"decode\.novelty=0\.5"):
        check_settings(changed, Manifest(stages={"reinforce": {}}), directory)
