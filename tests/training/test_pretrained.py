"""Pretrained networks as a user meets them: naming, storing, moving and refusing them."""

import json
import shutil

import numpy as np
import pytest

import rbm_tf
from rbm_tf import Paraphraser, RbmError
from rbm_tf.config.presets import load_config, parse_overrides
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.models.architectures import copy_of_generator
from rbm_tf.models.pretrained.base import Base
from rbm_tf.models.pretrained.families import paraphrase_class
from rbm_tf.storage.arrays import load_arrays
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.planning.plan import make_plan
from rbm_tf.training.stages.pretrain import Pretrain
from tests.tiny_bases import POSITIONS, write_base

PAIR = ["Who founded Acme?"], ["Who started Acme?"]
PAIRS = [(f"Who is {a}{b}?", f"Who was {a}{b}?") for a in "ABCDE" for b in "aeiou"]


def named(folder, generator="bart", evaluator="roberta", **changes):
    bases = {"generator": generator, "evaluator": evaluator}
    return {f"{part}.pretrained": write_base(folder / x, x, **changes) for part, x in bases.items()}


def untrained(folder, overrides):
    rbm_tf.train("transformer", model_dir=folder / "model", overrides={"stages": []} | overrides)
    return folder / "model"


@pytest.fixture
def model(tmp_path):
    return untrained(tmp_path, named(tmp_path))


def test_a_fine_tuned_model_decodes_with_no_data_and_no_training(tmp_path, rbm):
    base, model = write_base(tmp_path / "t5", "t5"), tmp_path / "model"
    settings = [f"generator.pretrained={base}", "generator.prefix=paraphrase: ", "stages=[]"]
    assert (
        rbm(
            "train",
            f"--model_dir={model}",
            *(f"--set={x}" for x in settings),
            "--set=decode.checks=false",
            "--set=generator.max_target_length=5",
        )[0]
        == 0
    )
    status, out, _ = rbm("decode", f"--model_dir={model}", "--format=jsonl", "Who is it?")
    assert status == 0 and len(json.loads(out)["paraphrases"]) == 3
    assert ModelDirectory(model).read_config().generator.prefix == "paraphrase: "


def test_a_directory_holds_only_the_adapters_and_what_tells_its_base(model, tmp_path):
    names = load_arrays(model / "generator" / "pretrained.npz")
    assert len(names) == 2 * (6 + 10) and all(".adapter_" in name for name in names)
    pin = json.loads((model / "generator" / "base.json").read_bytes())
    assert pin["name"] == str(tmp_path / "bart") and "model.safetensors" in pin["checksums"]
    assert not list(model.rglob("*.safetensors"))


def test_full_fine_tuning_trains_and_stores_the_bases_own_weights(tmp_path):
    model = untrained(tmp_path, named(tmp_path) | {"generator.fine_tuning": "full"})
    names = load_arrays(model / "generator" / "pretrained.npz")
    assert "generator/shared.weight" in names and not any("adapter" in name for name in names)


def test_the_anchor_shares_the_base_and_not_the_adapters(model):
    loaded = load_model(ModelDirectory(model))
    network, copy = loaded.generator.network, copy_of_generator(loaded.config, loaded.generator)
    assert copy.embedding is network.embedding
    network.weights[0].assign_add(np.ones(network.weights[0].shape, np.float32))
    np.testing.assert_allclose(network.weights[0] - copy.weights[0], 1, atol=1e-6)


def test_another_base_is_refused_and_a_directory_can_be_made_to_stand_alone(model, tmp_path, rbm):
    score = Paraphraser.load(model).score(*PAIR)
    alone = shutil.copytree(model, tmp_path / "alone")
    assert rbm("standalone", f"--model_dir={alone}")[0] == 0
    write_base(tmp_path / "bart", "bart", seed=1)
    status, _, error = rbm("decode", f"--model_dir={model}", "Who?")
    assert status == 2 and error.count("\n") == 1 and "model.safetensors" in error

    for base in ("bart", "roberta"):
        shutil.rmtree(tmp_path / base)
    assert Paraphraser.load(alone).score(*PAIR) == score
    assert rbm_tf.train(model_dir=tmp_path / "next", init_from=alone).score(*PAIR) == score


@pytest.mark.parametrize(
    ("changes", "settings", "message"),
    [
        ({"model_type": "gpt2"}, {}, "gpt2"),
        ({"position_embedding_type": "relative_key"}, {}, "relative_key is not supported"),
        ({"activation_function": "mish"}, {}, "the activation mish"),
        ({"d_model": None}, {}, "config.json has no d_model"),
        ({"d_model": "wide"}, {}, "config.json has d_model='wide'"),
        ({"d_model": 16}, {}, "has the shape"),
        ({"vocab_size": 50}, {}, "of different models"),
        ({}, {"generator.max_source_length": POSITIONS}, "too few positions for generator.max_s"),
        ({}, {"generator.max_target_length": POSITIONS}, "too few positions for generator.max_t"),
        ({}, {"evaluator.max_length": POSITIONS // 2}, "too few positions for evaluator"),
    ],
)
def test_what_cannot_run_gets_one_line_and_leaves_no_model(
    changes, settings, message, tmp_path, rbm
):
    overrides = named(tmp_path, **changes) | settings | {"stages": "[]"}
    flags = [f"--set={key}={value}" for key, value in overrides.items()]
    status, _, error = rbm("train", "--config=transformer", f"--model_dir={tmp_path / 'm'}", *flags)
    [line] = [line for line in error.splitlines() if not line.startswith("Backend: ")]
    assert status == 2 and message in line
    assert not (tmp_path / "m" / "model.json").exists()


def test_a_base_given_as_a_model_directory_gets_the_command_to_run(tmp_path):
    with pytest.raises(RbmError, match=r"--set=generator\.pretrained=.*stages=\[\]"):
        Paraphraser.load(write_base(tmp_path, "t5"))


def test_an_encoder_with_no_head_cannot_judge_untrained(tmp_path):
    overrides = named(tmp_path, evaluator="bert")
    assert [*ModelDirectory(untrained(tmp_path, overrides)).read_manifest().parts] == ["generator"]
    overrides |= {"stages": ["reinforce"], "reinforce.reward": "evaluator"}
    with pytest.raises(RbmError, match="needs the stage fit_evaluator"):
        make_plan("transformer", overrides, tmp_path / "new", PAIRS, None, None, None)


@pytest.mark.parametrize(
    ("reward", "kind", "fetched"),
    [("auto", "irl", 2), ("evaluator", "evaluator", 2), ("rouge2", "rouge2", 1)],
)
def test_reinforcement_needs_no_pre_training(reward, kind, fetched, tmp_path):
    overrides = named(tmp_path) | {"stages": ["reinforce"], "reinforce.reward": reward}
    plan = make_plan("transformer", overrides, tmp_path / "new", PAIRS, None, None, None)
    assert (plan.stages, plan.reward_kind, len(plan.bases)) == (["reinforce"], kind, fetched)


def test_a_model_made_with_no_stages_is_resumed_and_never_replaced(model, tmp_path):
    rbm_tf.train(model_dir=model, overrides={"decode.beam_size": 2})
    config = ModelDirectory(model).read_config()
    assert (config.decode.beam_size, config.generator.pretrained) == (2, str(tmp_path / "bart"))
    with pytest.raises(RbmError, match="no stage to use the data"):
        rbm_tf.train(model_dir=model, data=PAIRS)
    with pytest.raises(RbmError, match=r"was trained with generator\.architecture"):
        rbm_tf.train("default", model_dir=model, data=PAIRS)
    for directory, origin in ((model, None), (tmp_path / "next", model)):
        plan = make_plan(None, {"stages": ["reinforce"]}, directory, PAIRS, None, origin, None)
        assert (plan.stages, plan.reward_kind, plan.bases) == (["reinforce"], "irl", {})


def test_no_stages_on_networks_that_are_not_pretrained_is_refused(tmp_path):
    with pytest.raises(RbmError, match="name at least one stage"):
        make_plan("transformer", {"stages": []}, tmp_path, None, None, "bundled", None)


@pytest.mark.parametrize(
    ("names", "index"),
    [
        (["contradiction", "ENTAILMENT", "neutral"], 1),
        (["duplicate", "not_duplicate"], 0),
        (["LABEL_0", "LABEL_1"], 1),
        (["LABEL_0"], 0),
        (["negative", "positive"], None),
    ],
)
def test_only_a_head_for_pairs_is_a_starting_point(names, index):
    config = {
        "architectures": ["BertForSequenceClassification"],
        "id2label": dict(enumerate(names)),
    }
    assert paraphrase_class(Base(None, None, config)) == index


def test_pairs_that_are_cut_in_pieces_are_counted(model, caplog):
    pairs = [Pair("Who?", "q" * 99, 1), Pair("q" * 99, "Who?", 0), *[Pair("Who?", "It.", 1)] * 3]
    loaded = load_model(ModelDirectory(model))
    Pretrain(loaded, Splits(pairs, pairs, []))
    assert "pretrain: 2 of 8 training pairs are longer" in caplog.text


def test_leave_one_out_brings_the_anchor_unless_a_weight_is_given():
    stored, method = load_config("quora2").model_dump(), {"reinforce.advantage": "leave_one_out"}
    assert load_config(stored, method).reinforce.anchor_weight == 0.05
    assert load_config(stored, method | {"reinforce.anchor_weight": 0}).reinforce.anchor_weight == 0


@pytest.mark.slow
def test_a_run_prints_its_estimate_first_and_keeps_its_base_on_resuming(tmp_path, caplog):
    caplog.set_level("INFO", "rbm_tf")
    overrides = named(tmp_path) | {"stages": ["reinforce"], "generator.max_target_length": 6}
    overrides["reinforce"] = {"reward": "evaluator", "steps": 2, "batch_size": 4}
    rbm_tf.train("transformer", model_dir=tmp_path / "m", overrides=overrides | {"stages": []})
    rbm_tf.train(model_dir=tmp_path / "m", data=PAIRS, overrides=overrides)
    assert Paraphraser.load(tmp_path / "m", stage="pretrained").score(*PAIR)
    begins = [line.split()[0] for line in caplog.messages]
    assert begins.index("Estimate:") < begins.index("reinforce:")
    assert ModelDirectory(tmp_path / "m").read_manifest().evaluator == "pretrained"
    with pytest.raises(RbmError, match=r"was trained with generator\.pretrained"):
        rbm_tf.train(model_dir=tmp_path / "m", overrides={"generator.pretrained": "other/model"})


def test_the_presets_budgets_leave_time_to_load_and_validate_in_three_hours():
    config = load_config("transformer")
    stages = [getattr(config, name) for name in config.stages]
    assert sum(stage.minutes for stage in stages) <= 165
    assert all(stage.total_steps(10**9) == stage.max_steps for stage in stages)


def test_the_last_network_named_wins():
    mixed = load_config("transformer", {"evaluator.architecture": "contextual"})
    assert (mixed.evaluator.pretrained, mixed.generator.architecture) == (None, "pretrained")
    pinned = {"extends": "transformer", "generator": {"revision": "abc"}}
    assert load_config(pinned, {"generator.pretrained": "a/b"}).generator.revision is None
    own = {"generator": {"architecture": "a:B", "options": {"size": 1}}}
    assert (
        load_config(
            load_config(own).model_dump(), {"generator.architecture": "vae"}
        ).generator.options
        == {}
    )
    assert load_config("quora1", {"evaluator.pretrained": "a/b"}).evaluator.pretrained == "a/b"


def test_a_prefix_or_a_revision_is_taken_as_typed():
    typed = ["generator.prefix=say: ", "generator.revision=1234e56", "evaluator.revision=null"]
    assert [*parse_overrides(typed).values()] == ["say: ", "1234e56", None]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"generator": {"pretrained": "a/b", "architecture": "vae"}}, "and only then"),
        ({"generator": {"architecture": "pretrained"}}, "and only then"),
        ({"generator": {"architecture": "bart"}}, "nor MODULE:CLASS"),
        ({"generator": {"prefix": "say:"}}, "prefix needs a pretrained"),
        ({"evaluator": {"revision": "main"}}, "revision needs a pretrained"),
        ({"evaluator": {"options": {"size": 1}}}, "options are for a plug-in"),
        ({"generator": {"pretrained": "a/b"}, "tokens": "characters"}, "has its own tokens"),
    ],
)
def test_settings_that_contradict_each_other_are_refused(settings, message):
    with pytest.raises(RbmError, match=message):
        load_config(settings)
