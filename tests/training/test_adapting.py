"""Fitting a trained model to other text."""

import numpy as np
import pytest
import tensorflow as tf

import rbm_tf
from rbm_tf import RbmError
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.text.tokenizer import to_tensor, tokenize
from rbm_tf.training.new_words import with_new_words
from rbm_tf.training.planning.plan import make_plan
from rbm_tf.training.planning.reward_choice import describe_reward
from tests.tiny import enumerable_model


def test_common_new_words_are_added_and_change_little_at_first():
    model = enumerable_model({"generator.new_words": 2})
    grown = with_new_words(model.config, model.generator, ["b Kiwi fig"] * 4 + ["plum x"] * 3)
    assert grown.codec.spellings == {"a": "a", "b": "b", "fig": "fig", "kiwi": "Kiwi"}
    assert len(with_new_words(model.config, model.generator, ["plum"] * 2).codec) == 6

    def probabilities(vocabulary, network):
        source, target = (tokenize(to_tensor([text]), 5) for text in ("a kiwi", "kiwi b"))
        encoded = network.encode(vocabulary.encode_source(source))
        forced = network.teacher_force(encoded, vocabulary.encode_target(target, source, 3))
        return tf.exp(forced.log_probs)

    np.testing.assert_allclose(probabilities(*grown), probabilities(*model.generator), atol=0.025)


def test_a_model_adapts_to_sentences_alone_with_their_words_and_resumes(model_dir, tmp_path):
    sentences = [f"Who froze wallet {number}?" for number in range(20)]
    (tmp_path / "mine.txt").write_text("\n".join(sentences))
    overrides = {"reinforce.sentences": str(tmp_path / "mine.txt"), "generator.new_words": 50}
    overrides["reinforce.sentences_only"] = True
    directory = ModelDirectory(tmp_path / "mine")
    with pytest.raises(RbmError, match=r"set stages=\[reinforce\]"):
        rbm_tf.train(model_dir=directory.path, init_from=model_dir, overrides=overrides)

    overrides |= {
        "stages": ["reinforce"],
        "reinforce": {"wanted_change": 0.3, "anchor_weight": 0.1},
    }
    rbm_tf.train(model_dir=directory.path, init_from=model_dir, overrides=overrides)
    before = ModelDirectory(model_dir).read_words("generator")
    assert directory.read_words("generator") == [*before, "froze", "wallet"]
    manifest = directory.read_manifest()
    assert manifest.stages["reinforce"].outcome == "completed"

    manifest.stages["reinforce"].outcome = None
    directory.write_manifest(manifest)
    plan = make_plan(None, overrides, directory.path, None, None, model_dir, None)
    held_out = [pair.source for pair in plan.splits.validation]
    assert (len(held_out), sorted([*plan.sentences, *held_out])) == (2, sorted(sentences))


def test_a_run_announces_an_inherited_setting_that_scales_a_users_reward(tmp_path):
    def announced(**overrides):
        pairs = [(f"Where is gate {i}?", f"How do I find gate {i}?") for i in range(40)]
        plan = make_plan(None, overrides, tmp_path, pairs, max, "bundled", None)
        return describe_reward(plan.reward_kind, plan.reward, plan.config)

    assert "builtins:max" in announced()
    assert "50% of the word pairs change (off with reinforce.wanted_change=0)" in announced()
    assert "novelty" not in announced(reinforce={"wanted_change": 0})
