"""The loop, driven by a stage whose validation scores are scripted."""

import itertools
import os
import resource
import signal
import time
from pathlib import Path

import pytest

from rbm_tf import RbmError
from rbm_tf.config.settings import StageConfig
from rbm_tf.storage.arrays import load_arrays
from rbm_tf.storage.manifest import Manifest
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.engine.loop import run_stage
from rbm_tf.training.engine.optimizer import Optimizer
from rbm_tf.training.engine.stage import Stage
from tests.tiny import enumerable_model


class CountingStage:
    """Counts its steps in a weight, which so shows whose step's weights are in place."""

    name, part, companion, select_by = "pretrain", "generator", None, "score"
    validates_after = Stage.validates_after

    def __init__(self, scores, on_step=lambda step: None, **settings):
        self.model = enumerable_model()
        self.settings = StageConfig(**{"validate_every": 1, "checkpoint_every": 2, **settings})
        self.variables = Optimizer(self.model.generator.network, self.settings).variables
        self.length, self.scores, self.on_step = len(scores) - 1, scores, on_step
        self.counter = self.model.generator.network.switch.bias
        self.counter.assign([0])
        self.batches = []

    def steps(self, first):
        for step in itertools.count(first):
            self.batches.append(step)
            self.counter.assign_add([1])
            yield {"loss": self.on_step(step + 1) or 1.0, "gradient_norm": 1.0}

    def validate(self):
        return dict.fromkeys(["score", "loss"], self.scores[int(self.counter[0])])

    def illustrate(self, summaries, step):
        pass


@pytest.fixture
def directory(tmp_path):
    directory = ModelDirectory(tmp_path)
    directory.write_manifest(Manifest())
    return directory


def ending(directory):
    progress = directory.read_manifest().stages["pretrain"]
    kept = load_arrays(directory.weights("generator", "pretrain"))["switch/bias"][0]
    assert kept == progress.best_step
    return progress.outcome, progress.step, progress.best_step


def test_the_best_weights_are_kept_and_not_the_last(directory):
    stage = CountingStage([0, 5, 9, 9, 3])
    run_stage(stage, directory)
    assert ending(directory) == ("completed", 4, 2)
    assert stage.counter[0] == 2


def test_a_loss_is_best_when_lowest_and_the_start_competes(directory):
    stage = CountingStage([1, 2, 3])
    stage.select_by = "loss"
    run_stage(stage, directory)
    assert ending(directory) == ("completed", 2, 0)


def test_the_last_weights_are_kept_when_asked_for_however_bad(directory):
    stage = CountingStage([9, 8, 7, 6], patience=1)
    stage.select_by = "last"
    run_stage(stage, directory)
    assert ending(directory) == ("completed", 3, 3)


def test_it_stops_early_when_patience_runs_out(directory):
    run_stage(CountingStage([0, 2, 1, 3, 2, 2, 9, 9], patience=2), directory)
    assert ending(directory) == ("stopped early", 5, 3)


def test_the_time_budget_spans_a_resume_and_ends_with_a_validation(directory, monkeypatch):
    clock = itertools.count()
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0] + next(clock) / 1e6)

    def take_a_minute(step):
        now[0] += 60
        if step == 2:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        run_stage(
            CountingStage(range(99), take_a_minute, minutes=4.5, validate_every=50), directory
        )
    now[0] += 9999
    run_stage(CountingStage(range(99), take_a_minute, minutes=4.5, validate_every=50), directory)
    assert ending(directory) == ("out of time", 5, 5)
    run_stage(CountingStage(range(99), take_a_minute, minutes=6.5, validate_every=50), directory)
    assert ending(directory) == ("out of time", 7, 7)


def test_ctrl_c_saves_first_and_a_resume_repeats_no_step(directory):
    def interrupt(step):
        if step == 3:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        run_stage(CountingStage(range(7), interrupt), directory)
    resumed = CountingStage(range(7))
    run_stage(resumed, directory)
    assert resumed.batches == [3, 4, 5]
    assert ending(directory) == ("completed", 6, 6)


def test_a_crash_at_any_write_costs_only_the_steps_since_the_last_checkpoint(tmp_path, monkeypatch):
    stage, replace = CountingStage([0, 5, 9, 9, 3, 4]), Path.replace

    def run(directory, writes_before_the_crash):
        writes = itertools.count()

        def replace_or_crash(*paths):
            if next(writes) == writes_before_the_crash:
                raise SystemExit
            return replace(*paths)

        stage.counter.assign([0])
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace_or_crash)
            run_stage(stage, directory)

    for moment in itertools.count():
        directory = ModelDirectory(tmp_path / str(moment))
        directory.write_manifest(Manifest())
        stage.batches.clear()
        try:
            run(directory, moment)
            break
        except SystemExit:
            run(directory, None)
        assert ending(directory) == ("completed", 5, 2)
        assert len(stage.batches) <= 5 + stage.settings.checkpoint_every
    assert moment > 15


@pytest.mark.parametrize(("room", "file"), [(100, "tfevents"), (6000, "npz")])
@pytest.mark.usefixtures("capsys")  # The limit would hit a file that captured stderr too.
def test_a_disk_that_fills_is_named_and_the_run_resumes(directory, room, file):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk(step):
        if step == 3:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))

    try:
        with pytest.raises(RbmError, match=f"{file}.*cannot write.*make room and run again"):
            run_stage(CountingStage([9, 1, 1, 1, 1, 1], fill_the_disk), directory)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    resumed = CountingStage([9, 1, 1, 1, 1, 1])
    run_stage(resumed, directory)
    assert (resumed.batches, ending(directory)) == ([2, 3, 4], ("completed", 5, 0))


def test_a_validation_that_is_not_finite_is_never_kept(directory):
    stage = CountingStage([1, 2, float("nan")])
    stage.select_by = "last"
    with pytest.raises(RbmError, match="not finite at step 2"):
        run_stage(stage, directory)
    assert ending(directory) == (None, 1, 1)


def test_a_nan_loss_ends_the_run_before_it_is_saved(directory):
    with pytest.raises(RbmError, match=r"not finite at step 4.*learning_rate"):
        run_stage(CountingStage(range(9), lambda step: step == 4 and float("nan")), directory)
    assert ending(directory) == (None, 3, 3)
    resumed = CountingStage(range(9))
    run_stage(resumed, directory)
    assert resumed.batches[0] == 2
