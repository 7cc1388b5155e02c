import errno

import numpy as np
import pytest
import tensorflow as tf

from rbm_tf import RbmError
from rbm_tf.storage.checkpoints import Checkpoints
from rbm_tf.storage.manifest import Progress


@pytest.fixture
def saved(tmp_path):
    """Checkpoints of steps 1 to 3, in which the weight is the step."""
    weight = tf.Variable(tf.zeros(50))
    checkpoints = Checkpoints(tmp_path, {"weight": weight})
    for step in (1, 2, 3):
        weight.assign(tf.fill([50], float(step)))
        checkpoints.save(Progress(step=step))
    weight.assign(tf.zeros(50))
    return checkpoints, weight


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[250] ^= 1
    path.write_bytes(content)


def test_the_newest_is_restored_and_two_are_kept(saved, tmp_path):
    checkpoints, weight = saved
    assert checkpoints.restore().step == weight[0] == 3
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_byte,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:300]),
    ],
)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(saved, tmp_path, caplog, damage):
    checkpoints, weight = saved
    damage(max(tmp_path.iterdir()))
    assert checkpoints.restore().step == weight[0] == 2
    assert "step-000000003.npz" in caplog.text
    damage(min(tmp_path.iterdir()))
    with pytest.raises(RbmError, match="every checkpoint is damaged"):
        checkpoints.restore()


def test_a_full_disk_loses_nothing_that_was_saved(saved, tmp_path, monkeypatch):
    def fill_the_disk(stream, **_):
        stream.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    checkpoints, _ = saved
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(RbmError, match="No space left"):
        checkpoints.save(Progress(step=4))
    assert checkpoints.restore().step == 3
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ({"weight": 50, "more": 1}, "more is missing"),
        ({}, "weight is unexpected"),
        ({"weight": 2}, r"weight has shape \(50,\), not \(2,\)"),
    ],
)
def test_weights_that_do_not_fit_change_nothing(saved, tmp_path, shapes, message):
    variables = {name: tf.Variable(tf.zeros(size)) for name, size in shapes.items()}
    with pytest.raises(RbmError, match=message):
        Checkpoints(tmp_path, variables).restore()
    assert not any(variable.numpy().any() for variable in variables.values())
