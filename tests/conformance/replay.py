"""Takes each stage's last steps again from its checkpoint, in networks that are built anew.

Run as a program, it does so on two devices: python -m tests.conformance.replay DIR
"""

import itertools
import sys

import numpy as np
import tensorflow as tf

from rbm_tf.data.prepared import read_splits
from rbm_tf.rl.rewards import EvaluatorReward
from rbm_tf.storage.arrays import assign, load_arrays
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.stages.fit_evaluator import FitEvaluator
from rbm_tf.training.stages.inverse_rl import InverseRl
from rbm_tf.training.stages.pretrain import Pretrain
from rbm_tf.training.stages.reinforce import Reinforce
from tests.conformance.architectures import PLUGIN


def assert_same_steps(path, backend=None, tolerance=0.0):
    """`tolerance` is a share of how far those steps moved the weights.

    With any, pre-training is left out: reinforcement differentiates the same teacher forcing.
    """
    directory = ModelDirectory(path)
    config, splits = directory.read_config(), read_splits(directory.data)
    config = config.model_copy(update={"backend": backend or config.backend})
    # The last stage goes first, while the evaluator is as it found it.
    model = load_model(directory, config=config, plugins=[PLUGIN])
    for name in reversed(config.stages[1:] if tolerance else config.stages):
        stage = _stage(name, model, splits)
        paths = sorted(directory.checkpoints(name).glob("step-*"))
        first, last = (int(x.stem.removeprefix("step-")) for x in paths)
        before, after = map(load_arrays, paths)
        del before["progress"]
        assign(stage.variables, before, paths[0])
        list(itertools.islice(stage.steps(first), last - first))
        weights = [key for key in before if "optimizer/" not in key]
        moved = np.linalg.norm([np.linalg.norm(after[x] - before[x]) for x in weights])
        missed = [np.linalg.norm(after[x] - stage.variables[x].numpy()) for x in weights]
        assert moved > 1e-4, name
        assert np.linalg.norm(missed) <= tolerance * moved, (name, np.linalg.norm(missed), moved)


def _stage(name, model, splits):
    if name != "reinforce":
        return {"pretrain": Pretrain, "fit_evaluator": FitEvaluator}[name](model, splits)
    if model.config.reinforce.reward == "irl":
        return InverseRl(model, splits)
    return Reinforce(model, splits, EvaluatorReward(model.evaluator))


if __name__ == "__main__":
    two = [tf.config.LogicalDeviceConfiguration()] * 2
    tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], two)
    with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
        assert_same_steps(sys.argv[1], tolerance=0.01)
