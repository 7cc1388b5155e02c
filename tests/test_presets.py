import re
from pathlib import Path

import pytest

from rbm_tf import RbmError
from rbm_tf.config.presets import (
    MAX_EXTENDS,
    flatten,
    load_config,
    parse_overrides,
    preset_files,
    to_yaml,
)
from rbm_tf.config.settings import Config


@pytest.mark.parametrize("name", preset_files())
def test_every_preset_survives_being_saved(name, tmp_path):
    config = load_config(name)
    (tmp_path / "saved.yaml").write_text(to_yaml(config))
    assert load_config(tmp_path / "saved.yaml") == config


def test_the_paper_preset_has_the_optimisers_of_section_4_3():
    config = load_config("paper")
    stages = config.pretrain, config.fit_evaluator, config.reinforce, config.reinforce.irl
    assert [(s.optimizer, s.learning_rate, s.batch_size) for s in stages] == [
        ("adagrad", 0.1, 80),
        ("adagrad", 0.05, 32),
        ("adam", 1e-5, 80),
        ("adagrad", 0.01, 80),
    ]
    assert all(s.final_rate_fraction == 1 and s.warmup_steps == 0 for s in stages)


def test_a_file_extends_another_and_overrides_win(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: demo\npretrain: {steps: 7, epochs: 2}\n")
    (tmp_path / "mine.yaml").write_text("extends: base.yaml\npretrain: {steps: 8}\nseed: 4\n")
    overrides = parse_overrides(["seed=5", "reinforce.learning_rate=1e-5", "stages=[pretrain]"])
    config = load_config(tmp_path / "mine.yaml", overrides)
    assert (config.pretrain.steps, config.pretrain.epochs, config.seed) == (8, 2, 5)
    assert (config.reinforce.learning_rate, config.stages) == (1e-5, ("pretrain",))
    assert config.generator == load_config("demo").generator


def test_in_a_list_of_presets_each_overrides_those_before_it():
    config = load_config("quora2,rl_rouge")
    assert (config.data.train_size, config.reinforce.reward) == (50000, "rouge2")
    assert load_config("rl_rouge,rbm_irl").reinforce.reward == "irl"


@pytest.mark.parametrize("names", ["quora2,paper", "paper,quora2"])
def test_presets_that_extend_the_same_one_keep_each_others_changes(names):
    expected = load_config("paper").model_copy(update={"data": load_config("quora2").data})
    assert load_config(names) == expected


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("pretrain.epoch=3", r"unknown setting pretrain.epoch \(did you mean pretrain.epochs\?\)"),
        ("pretrain.batch_size=0", "pretrain.batch_size=0: .*greater than or equal to 1"),
        ("reinforce.rollouts=4000", "reinforce.rollouts=4000: .*less than or equal to 256"),
        ("generator.hidden_size=256256", "less than or equal to 8192"),
        ("pretrain.learning_rate=.nan", "pretrain.learning_rate=nan"),
        ("stages=[reinforce,pretrain]", "reinforce must come last"),
        ("evaluator.vectors=file", "needs evaluator.vectors_from"),
        ("pretrain.steps=yes", "pretrain.steps: is not a switch"),
        ("reinforce.baseline_rate=0.1", "needs rescale=false"),
        ("pretrain", "expected key=value"),
        ("stages=[a", "not valid YAML"),
        ("seed=2024-13-45", "not valid YAML"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(RbmError, match=message):
        load_config("demo", parse_overrides([assignment]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("extends: mine.yaml", "leads back"),
        ("extends: nothing", "no such file or preset"),
        ("- a list", "expected `key: value`"),
        ("seed: !!python/object/apply:os.getpid []", "not valid YAML"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(RbmError, match=message):
        load_config(tmp_path / "mine.yaml")


def test_the_manual_explains_every_setting_and_preset():
    manual = (Path(__file__).parents[1] / "docs" / "configuration.md").read_text()
    names = {key.rpartition(".")[2] for key in flatten(Config().model_dump())} | {*preset_files()}
    assert names <= set(re.findall(r"`(?:\w+\.)*(\w+)`", manual))


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 20}]\n" for i in range(12)),
        "seed: " + "[" * 5000,
        "seed: &self [*self]",
        f"a: &a {'x' * 100_000}\nseed: [{'*a, ' * 2000}]",
    ],
    ids=["aliases", "nested", "circular", "aliases of a long text"],
)
def test_yaml_that_would_exhaust_the_memory_or_the_stack_is_refused(tmp_path, text):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(RbmError, match=r"row \d+: YAML .* the limit of"):
        load_config(tmp_path / "config.yaml")


@pytest.mark.parametrize(
    "text",
    [
        *(f"seed: !!{value}" for value in ("bool maybe", "int ''", "timestamp soon")),
        'extends: "a\\nb\\ud83d"',
        "extends: " + "a" * 300,
        "seed: " + "a" * 3000,
    ],
    ids=lambda text: text[:20],
)
def test_an_odd_value_is_refused_in_one_short_line(tmp_path, text):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(RbmError, match=r"\A[ -~]{,600}\Z"):
        load_config(tmp_path / "config.yaml")


def chain(folder, length, parents):
    (folder / "0.yaml").write_text("seed: 7")
    for number in range(1, length):
        (folder / f"{number}.yaml").write_text(f"extends: {[f'{number - 1}.yaml'] * parents}")
    return folder / f"{length - 1}.yaml"


def test_a_file_that_is_extended_many_times_is_read_once(tmp_path, monkeypatch):
    read, last = [], chain(tmp_path, 10, parents=2)
    monkeypatch.setattr(Path, "read_bytes", lambda x: read.append(x) or x.read_text().encode())
    assert load_config(last).seed == 7
    assert len(read) == 10


def test_a_chain_of_files_has_a_limit(tmp_path):
    assert load_config(chain(tmp_path, MAX_EXTENDS, parents=1)).seed == 7
    with pytest.raises(RbmError, match="more than 200 files deep"):
        load_config(chain(tmp_path, MAX_EXTENDS + 1, parents=1))
