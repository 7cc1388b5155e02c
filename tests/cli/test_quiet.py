import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import rbm_tf

QUIETLY = "from rbm_tf.cli.quiet import import_tensorflow_quietly; import_tensorflow_quietly()\n"
NOTICE = "oneDNN custom operations are on"
NOISE = (
    "WARNING: All log messages before absl::InitializeLog() is called are written to STDERR\n"
    f"I0000 00:00:1700000000.000001    4694 port.cc:153] {NOTICE}.\n"
    "E0000 00:00:1700000000.000002    4694 cuda_dnn.cc:8579] Unable to register cuDNN factory\n"
)


def python(script, folder, level="3"):
    environment = os.environ | {"TF_ENABLE_ONEDNN_OPTS": "1", "TF_CPP_MIN_LOG_LEVEL": level}
    environment["PYTHONPATH"] = str(Path(rbm_tf.__file__).parents[1])
    if level is None:
        del environment["TF_CPP_MIN_LOG_LEVEL"]
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def fake_tensorflow(folder, then=""):
    (folder / "tensorflow.py").write_text(f"import os\nos.write(2, {NOISE.encode()!r})\n{then}")


def test_the_log_level_alone_does_not_hide_the_notice(tmp_path):
    assert NOTICE in python("import tensorflow", tmp_path).stderr


def test_tensorflow_is_silent_with_onednn_on_and_its_devices_not_yet_started(tmp_path):
    script = """
import tensorflow as tf
from tensorflow.python.util import _pywrap_util_port

# Refused once the runtime has started.
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
    for jit_compile in (False, True):
        tf.function(lambda x: x @ x, jit_compile=jit_compile)(tf.ones((4, 4)))
print(_pywrap_util_port.IsMklEnabled())
"""
    child = python(QUIETLY + script, tmp_path, level=None)
    assert (child.returncode, child.stdout, child.stderr) == (0, "True\n", "")


def test_other_output_is_kept_in_order(tmp_path):
    fake_tensorflow(tmp_path, r"os.write(2, b'a warning\nwith no newline')")
    child = python(QUIETLY + "import os; os.write(2, b', and later')", tmp_path)
    assert child.stderr == "a warning\nwith no newline, and later"


@pytest.mark.parametrize("level", ["0", "2", ""])
def test_a_lower_log_level_hides_nothing(tmp_path, level):
    fake_tensorflow(tmp_path)
    assert python(QUIETLY, tmp_path, level).stderr == NOISE


@pytest.mark.parametrize(
    ("failure", "status"),
    [
        ("raise ImportError('last words')", 1),
        (r"os.write(2, b'last words\n'); os.kill(os.getpid(), 9)", -signal.SIGKILL),
    ],
)
def test_a_failed_import_hides_nothing(tmp_path, failure, status):
    fake_tensorflow(tmp_path, failure)
    child = python(QUIETLY, tmp_path)
    assert child.returncode == status
    assert child.stderr.startswith(NOISE) and child.stderr.endswith("last words\n")


def test_an_interrupted_import_stays_quiet(tmp_path):
    fake_tensorflow(tmp_path, "raise KeyboardInterrupt")
    child = python(f"try: {QUIETLY}except KeyboardInterrupt: exit(130)", tmp_path)
    assert (child.returncode, child.stderr) == (130, "")
