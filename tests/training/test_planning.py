"""What a run makes of its data and settings, before anything is trained."""

import numpy as np
import pandas as pd
import pytest

from rbm_tf.config.presets import load_config
from rbm_tf.data.pairs import ReadOptions
from rbm_tf.data.prepared import write_splits
from rbm_tf.errors import RbmError
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.planning import resuming
from rbm_tf.training.planning.data_sources import load_splits
from rbm_tf.training.planning.plan import make_plan

PAIRS = [(f"Where is gate {i}?", f"How do I find gate {i}?", i % 2) for i in range(40)]
FRAME = pd.DataFrame(PAIRS, columns=["question1", "question2", "is_duplicate"])
CONFIG = load_config({})


def splits_of(data, columns=None, labels=None, **others):
    return load_splits(data, CONFIG, ReadOptions.of_arguments(columns, labels, **others))


@pytest.mark.parametrize(
    "data",
    [
        FRAME,
        FRAME.iloc[:, ::-1].set_axis(range(100, 60, -1)).assign(seen=pd.Timestamp(0)),
        FRAME.convert_dtypes().astype({"is_duplicate": "boolean"}),
        pd.DataFrame(PAIRS),
        FRAME.to_dict("records"),
        [{"text": s, "paraphrases": np.array([t]), "label": np.int64(y)} for s, t, y in PAIRS],
    ],
)
def test_frames_and_records_give_the_splits_of_their_pairs_and_resume(data, tmp_path):
    assert splits_of(data) == splits_of(PAIRS)
    write_splits(splits_of(data), tmp_path / "data")
    resuming.check_splits(splits_of(data), ModelDirectory(tmp_path))


def test_missing_values_are_skipped_and_named(caplog):
    frame = FRAME.convert_dtypes()
    frame.loc[3, "question2"] = frame.loc[4, "is_duplicate"] = pd.NA
    assert sum(map(len, splits_of(frame))) == 38
    assert "empty side (row 3); 1 with an empty or undecided label (row 4)" in caplog.text


def test_the_rules_for_labels_are_those_of_files():
    frame = FRAME.set_axis(["a", "b", "mean"], axis=1).assign(mean=lambda x: 0.5 + 4 * x["mean"])
    with pytest.raises(RbmError, match="--threshold"):
        splits_of(frame)
    assert splits_of(frame, threshold=4) == splits_of(PAIRS)
    assert splits_of(frame, ["a", 2, "mean"], ([4.5], [0.5])) == splits_of(PAIRS)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (FRAME[:0], {}, "data: has no pairs"),
        (FRAME["question1"], {}, "not Series"),
        ([{"source": "a", "target": "b"}, ("c", "d")], {}, r"data\[1\]: expected a dict"),
        (FRAME, {"columns": "a,b"}, "columns must be a list"),
        (FRAME, {"labels": ["yes", "no"]}, "labels must be two lists"),
    ],
)
def test_bad_data_is_named(data, options, message):
    with pytest.raises(RbmError, match=message):
        splits_of(data, **options)


@pytest.fixture
def idle(tmp_path, caplog):
    def idle(config, overrides, data=PAIRS, **options):
        caplog.clear()
        plain = None, None, None, None
        make_plan(config, overrides, tmp_path / "new", data, *plain, ReadOptions(**options))
        return [message.split(" do")[0] for message in caplog.messages if "nothing here" in message]

    return idle


@pytest.mark.parametrize(
    ("key", "value", "beside"),
    [
        ("generator.new_words", 10, {}),
        ("generator.layers", 2, {}),
        ("generator.adapter_rank", 4, {}),
        ("synthetic_pairs", 100, {}),
        ("precision", "mixed_int8", {}),
        ("pretrain.epochs", 2, {"pretrain.steps": 10}),
        ("reinforce.minutes", 5, {"stages": ["pretrain"]}),
        ("evaluator.hidden_size", 8, {"stages": ["pretrain"]}),
        ("reinforce.samples", 8, {}),
        ("reinforce.rollouts", 2, {"reinforce.advantage": "leave_one_out"}),
        ("reinforce.irl.delta3", 2, {}),
    ],
)
def test_a_setting_that_does_nothing_gets_a_warning(idle, key, value, beside):
    assert idle(None, {key: value, **beside}) == [key]


def test_presets_and_settings_that_act_get_none(idle):
    assert idle("demo,vae", {"generator.layers": 3, "pretrain.kl_annealing": 0.1}) == []
    assert idle("rbm_irl", {"reinforce.irl.delta3": 2, "evaluator.hidden_size": 8}) == []
    assert idle({"extends": "demo", "generator": {"new_words": 5}}, None) == ["generator.new_words"]


def test_prepared_splits_take_no_flags(idle, tmp_path):
    write_splits(splits_of(PAIRS), tmp_path / "data")
    found = idle(None, {"data.test_size": 0}, tmp_path / "data", encoding="cp1251")
    assert found == ["--encoding", "data.test_size"]
    (tmp_path / "more.txt").write_text("Где выход?\n", "cp1251")
    more = {"reinforce.sentences": str(tmp_path / "more.txt")}
    assert idle(None, more, tmp_path / "data", encoding="cp1251") == []
