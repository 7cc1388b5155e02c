"""Whole runs on two logical devices and on two workers, against the same run on one device."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import tensorflow as tf
import yaml

import rbm_tf
from rbm_tf import RbmError
from rbm_tf.storage.arrays import load_arrays
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.engine.workers import choose_strategy
from tests.tiny import QUICK_RUN

# Adam would blow the rounding of a gradient near zero up to a whole step. The batch does not
# divide evenly, and every step is clipped.
STAGE = {
    "optimizer": "adagrad",
    "learning_rate": 0.5,
    "warmup_steps": 0,
    "clip_norm": 0.02,
    "batch_size": 9,
}
IRL = {**STAGE, "first_evaluator_steps": 2, "evaluator_steps": 1, "generator_steps": 2}
RUN = {
    **QUICK_RUN,
    "pretrain": {**STAGE, "steps": 80, "select_by": "last", "checkpoint_every": 4},
    "fit_evaluator": {**STAGE, "steps": 5},
    "reinforce": {**STAGE, "steps": 3, "rollouts": 2, "reward": "irl", "irl": IRL},
}
ON_TWO_DEVICES = """
import sys, tensorflow as tf
from rbm_tf.cli.main import main

two = [tf.config.LogicalDeviceConfiguration()] * 2
tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], two)
main(sys.argv[1:])
"""
# Reports each file that the process opens to write, moves or makes under the model directory.
WATCHED = """
import os, sys
from rbm_tf.cli.main import main

def report(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (writes or event in ("os.rename", "os.mkdir")) and "shared-model" in str(arguments[0]):
        print("wrote", arguments[0], flush=True)

sys.addaudithook(report)
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    (folder / "run.yaml").write_text(yaml.safe_dump(RUN))
    rbm_tf.train(RUN, model_dir=folder / "model")
    return folder / "run.yaml", folder / "model"


def assert_same_updates(expected, found, stages=("pretrain", "fit_evaluator", "reinforce")):
    for stage in stages:
        theirs, ours = (
            load_arrays(max((d / "checkpoints" / stage).glob("step-*"))) for d in (expected, found)
        )
        # A step moves the weights by about 0.03 in all.
        for name in theirs.keys() - {"progress"}:
            np.testing.assert_allclose(ours[name], theirs[name], atol=5e-6, err_msg=name)


def train_on_two_devices(*flags):
    command = [sys.executable, "-c", ON_TWO_DEVICES, "train", "--set=strategy=mirrored", *flags]
    finished = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    assert finished.returncode == 0, finished.stderr
    assert "on 2 replicas" in finished.stderr


@pytest.mark.slow
def test_two_devices_make_the_updates_of_one(alone, tmp_path):
    train_on_two_devices(f"--config={alone[0]}", f"--model_dir={tmp_path}")
    assert_same_updates(alone[1], tmp_path)


def brevity(sources, candidates):
    return [-len(text) / 50 for text in candidates]


@pytest.mark.slow
def test_two_devices_share_a_baseline_an_anchor_and_a_users_reward(alone, tmp_path):
    changes = {"reward": "auto", "rescale": False, "baseline_rate": 0.5, "anchor_weight": 0.5}
    settings = {"stages": ["reinforce"], "reinforce": changes}
    rbm_tf.train(model_dir=tmp_path / "a", init_from=alone[1], overrides=settings, reward=brevity)
    train_on_two_devices(
        f"--model_dir={tmp_path / 'b'}",
        f"--init_from={alone[1]}",
        "--reward=tests.training.test_distribution:brevity",
        *(f"--set={key}={json.dumps(value)}" for key, value in settings.items()),
    )
    assert_same_updates(tmp_path / "a", tmp_path / "b", ["reinforce"])


@contextlib.contextmanager
def two_workers(folder, *flags, second_flags=()):
    with socket.socket() as first, socket.socket() as second:
        for held in (first, second):
            held.bind(("127.0.0.1", 0))
        addresses = [f"127.0.0.1:{held.getsockname()[1]}" for held in (first, second)]
    with contextlib.ExitStack() as stack:
        workers = []
        for index, own_flags in enumerate([(), second_flags]):
            cluster = {"cluster": {"worker": addresses}, "task": {"type": "worker", "index": index}}
            log = stack.enter_context((folder / f"{index}.log").open("w"))
            worker = subprocess.Popen(
                [sys.executable, "-c", WATCHED, "train", *flags, *own_flags],
                env={**os.environ, "TF_CONFIG": json.dumps(cluster)},
                stdout=log,
                stderr=log,
            )
            stack.callback(worker.wait)
            stack.callback(worker.kill)
            workers.append(worker)
        yield workers


def logs(folder):
    return [(folder / f"{index}.log").read_text() for index in range(2)]


def endings(workers):
    return [worker.wait(timeout=600) for worker in workers]


@pytest.mark.slow
def test_two_workers_are_killed_stopped_and_resumed_and_make_the_updates_of_one(alone, tmp_path):
    directory = tmp_path / "shared-model"
    flags = f"--config={alone[0]}", f"--model_dir={directory}"

    def newest():
        return max((directory / "checkpoints").glob("pretrain/step-*"), default=directory).name

    def interrupt(index, number):
        known = {newest(), "step-000000000.npz"}
        with two_workers(tmp_path, *flags) as workers:
            while newest() in known:
                assert [worker.poll() for worker in workers] == [None, None], logs(tmp_path)
                time.sleep(0.002)
            workers[index].send_signal(number)
            return endings(workers)

    assert interrupt(1, signal.SIGKILL) == [2, -signal.SIGKILL], logs(tmp_path)
    assert "rbm: lost contact with another worker" in logs(tmp_path)[0]
    assert 0 not in interrupt(0, signal.SIGKILL), logs(tmp_path)
    assert interrupt(1, signal.SIGTERM) == [2, -signal.SIGTERM], logs(tmp_path)
    assert "pretrain: saved at step" in logs(tmp_path)[0]
    assert ModelDirectory(directory).read_manifest().stages["pretrain"].outcome is None

    with two_workers(tmp_path, *flags) as workers:
        assert endings(workers) == [0, 0], logs(tmp_path)
    chief, second = logs(tmp_path)
    assert "pretrain: resuming at step" in chief
    assert ["wrote" in chief, "wrote" in second] == [True, False]
    assert len(list((directory / "tensorboard" / "reinforce").iterdir())) == 1
    assert_same_updates(alone[1], directory)


@pytest.mark.slow
def test_workers_with_different_settings_are_refused(alone, tmp_path):
    flags = f"--config={alone[0]}", f"--model_dir={tmp_path / 'model'}"
    with two_workers(tmp_path, *flags, second_flags=["--set=pretrain.steps=7"]) as workers:
        assert endings(workers) == [2, 2], logs(tmp_path)
    assert all("the workers differ" in log for log in logs(tmp_path))
    assert not (tmp_path / "model").exists()


CLUSTER = {"worker": ["127.0.0.1:1", "127.0.0.1:2"]}


@pytest.mark.parametrize(
    "tf_config",
    [
        "{",
        "[]",
        json.dumps({"cluster": CLUSTER}),
        json.dumps({"cluster": CLUSTER, "task": {"type": "worker", "index": 2}}),
        json.dumps({"cluster": CLUSTER, "task": {"type": "evaluator", "index": 0}}),
    ],
)
def test_a_bad_tf_config_is_named_unless_it_is_not_wanted(monkeypatch, tf_config):
    monkeypatch.setenv("TF_CONFIG", tf_config)
    with pytest.raises(RbmError, match="TF_CONFIG is not usable"):
        choose_strategy("auto")
    assert choose_strategy("single").num_replicas_in_sync == 1


def test_the_callers_own_strategy_is_taken_if_it_mirrors():
    own = tf.distribute.MirroredStrategy(["CPU:0"])
    with own.scope():
        assert choose_strategy("single") is own
    with tf.distribute.OneDeviceStrategy("CPU:0").scope(), pytest.raises(RbmError, match="OneDev"):
        choose_strategy("auto")
