import shutil

import pytest
import yaml

from experiments import document
from experiments.records import load_records
from experiments.rows import ROWS, row_config
from experiments.run import Experiment
from experiments.tables import setting_section
from experiments.tuning import load_trials, save_trial
from rbm_tf.config.presets import flatten
from tests.tiny import QUICK_RUN


def changes(row, of):
    ours, theirs = (flatten(row_config("quora2", x, 1, "s.txt").model_dump()) for x in (row, of))
    return {key: value for key, value in ours.items() if value != theirs[key]}


@pytest.mark.parametrize(
    ("row", "of", "switch"),
    [
        ("no_shaping", "rbm_sl", {"reinforce.rollouts": 0}),
        ("no_rescaling", "rbm_sl", {"reinforce.rescale": False}),
        ("non_parallel", "rbm_sl", {"reinforce.sentences": "s.txt"}),
        ("rbm_irl", "rbm_sl", {"reinforce.reward": "irl"}),
        ("no_curriculum", "rbm_irl", {"reinforce.irl.curriculum": False}),
    ],
)
def test_an_ablation_is_one_switch(row, of, switch):
    assert changes(row, of) == switch


def test_rows_that_fine_tune_get_equal_budgets():
    configs = [row_config("quora2", name, 1, "s.txt") for name in ROWS if ROWS[name].fine_tunes]
    stages = [getattr(config, name) for config in configs for name in config.stages]
    assert len(stages) == len(configs)
    assert len({(x.steps, x.batch_size, x.learning_rate, x.select_by) for x in stages}) == 1


@pytest.mark.slow
def test_rows_are_run_once_and_become_a_table(model_dir, tmp_path, meteor, caplog):
    setting, results = tmp_path / "quick.yaml", tmp_path / "results" / "quick"
    # Otherwise a trial may keep its start as the best, and score just as the pointer-generator.
    keeps_last = {**QUICK_RUN["reinforce"], "select_by": "last"}
    setting.write_text(yaml.safe_dump({**QUICK_RUN, "reinforce": keeps_last}))
    base = shutil.copytree(model_dir, tmp_path / "quick")
    experiment = Experiment(str(setting), base / "data", tmp_path, results.parent, meteor)
    names = ["rbm_sl", "likelihood"]
    assert [record.row for record in experiment.run(names, [1])] == ["copy", "pointer", *names]
    assert list(experiment.run(names, [1])) == []

    trials = list(experiment.tune([0.5]))
    assert [(x.row, x.learning_rate) for x in trials][1:] == [("pointer", None), ("rbm_sl", 0.5)]
    assert trials[0].scores["copy_rate"] == 100
    assert trials[1].scores != trials[2].scores
    assert list(experiment.tune([0.5])) == []

    records = load_records(results)
    assert records["likelihood"][0].stages["pretrain"].steps == QUICK_RUN["reinforce"]["steps"]
    assert set(records["rbm_sl"][0].stages) == {"fit_evaluator", "reinforce"}
    section = setting_section(results)
    assert f"{records['pointer'][0].scores['all']['meteor']:.2f}" in section
    assert "RbM-SL > Control: more likelihood training" in section
    assert f"5e-01 | {trials[2].criterion:13.2f}" in section
    assert "Not measured: RL-ROUGE; RbM-IRL." in section

    assert "another run" not in section
    for trial in trials[1:]:
        save_trial(results, trial.model_copy(update={"pointer_digest": "another"}))
    assert [trial.row for trial in load_trials(results)] == ["pointer", "rbm_sl"]
    assert "from another run of the same pre-training" in setting_section(results)

    stale = records["rbm_sl"][0].model_copy(update={"pointer_digest": "another"})
    stale.path(results).write_text(stale.model_dump_json())
    assert "rbm_sl" not in load_records(results)
    assert "another start" in caplog.text
    assert [record.row for record in experiment.run(names, [1])] == ["rbm_sl"]


@pytest.mark.slow
def test_a_baseline_is_run_without_the_pointer_generator(model_dir, tmp_path, meteor):
    setting = tmp_path / "quick.yaml"
    setting.write_text(yaml.safe_dump(QUICK_RUN))
    experiment = Experiment(str(setting), model_dir / "data", tmp_path, tmp_path / "out", meteor)
    assert [record.row for record in experiment.run(["attentive"], [1])] == ["copy", "attentive"]
    assert not (tmp_path / "quick").exists()
    assert load_records(tmp_path / "out" / "quick")["attentive"][0].pointer_digest is None


@pytest.mark.slow
def test_every_row_is_trained_at_the_precision_asked_for(model_dir, tmp_path, meteor):
    setting, results = tmp_path / "quick.yaml", tmp_path / "out"
    setting.write_text(yaml.safe_dump(QUICK_RUN))
    data = model_dir / "data"
    experiment = Experiment(str(setting), data, tmp_path, results, meteor, "mixed_bfloat16")
    _copy, *records = experiment.run(["likelihood"], [1])
    assert [record.config["precision"] for record in records] == ["mixed_bfloat16"] * 2
    assert setting_section(results / "quick").count("| mixed_bfloat16 |") == 2


def test_the_manual_shows_the_records():
    assert document.PAGE.read_text("utf-8") == document.current_text()
