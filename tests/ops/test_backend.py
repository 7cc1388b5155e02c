"""Choosing a backend, and falling back when the native library is unusable."""

import types

import pytest
import tensorflow as tf

from rbm_tf import RbmError
from rbm_tf.ops import backend as backends
from rbm_tf.ops import library, self_check
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.ops.compilation import graph_function
from tests.ops.cases import native_only


@pytest.fixture(autouse=True)
def fresh_cpu_process(monkeypatch):
    """Nothing is remembered from other tests, or for them, and there is no GPU."""
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [])
    forget()
    yield
    monkeypatch.undo()
    forget()


def forget():
    for cached in (resolve, library.load):
        cached.cache_clear()


def assert_falls_back(caplog, reason):
    assert resolve("auto") == resolve("auto") == "reference"
    (warning,) = caplog.messages
    assert reason in warning and "\n" not in warning
    with pytest.raises(RbmError, match=reason):
        resolve("native")


def test_use_nests_and_unwinds():
    with backends.use("xla"):
        with pytest.raises(KeyError), backends.use("native"):
            assert backends.current() == "native"
            raise KeyError
        assert backends.current() == "xla"
    assert backends.current() == "reference"


def test_names():
    assert [resolve(name) for name in ("reference", "xla")] == ["reference", "xla"]
    with pytest.raises(RbmError, match="Unknown backend 'cuda'"):
        resolve("cuda")


def test_auto_is_xla_with_a_gpu(monkeypatch):
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [kind])
    assert resolve("auto") == "xla"


def test_auto_falls_back_from_an_xla_that_disagrees(monkeypatch, caplog):
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [kind])
    monkeypatch.setattr(self_check, "compiled", lambda run: lambda x: [y + 1 for y in run(x)])
    assert resolve("auto") == "reference"
    assert "the xla add_product disagrees" in caplog.text


@native_only
def test_auto_is_native_even_in_the_middle_of_a_trace(backend, caplog):
    forget()
    with tf.Graph().as_default():
        assert resolve("auto") == "native"
    assert not caplog.messages


def test_no_library(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(library, "_DIRECTORY", tmp_path)
    assert_falls_back(caplog, "were not built")


def test_a_library_for_another_tensorflow_is_never_opened(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(library, "_DIRECTORY", tmp_path)
    monkeypatch.setattr(tf, "load_op_library", pytest.fail)
    (tmp_path / "_kernels-tf2.1.0.so").touch()
    assert_falls_back(caplog, f"built for TensorFlow 2.1.0, not {tf.__version__}")


def test_a_damaged_library(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(library, "_DIRECTORY", tmp_path)
    (tmp_path / f"_kernels-tf{tf.__version__}.so").write_text("not a library")
    assert_falls_back(caplog, "do not load")


@native_only
@pytest.mark.parametrize(
    ("name", "replacement", "reason"),
    [
        ("rbm_lstm_gates", lambda gates, cell: (cell + gates[:, :11],) * 2, "lstm_gates disagrees"),
        ("rbm_lstm_gates_grad", lambda *inputs: inputs[:2], "lstm_gates disagrees"),
        ("rbm_copy_scatter", lambda other, arguments: None, "copy_scatter fails"),
    ],
)
def test_a_faulty_op(backend, monkeypatch, caplog, name, replacement, reason):
    faulty = types.SimpleNamespace(**{**vars(library.load()), name: replacement})
    forget()
    monkeypatch.setattr(tf, "load_op_library", lambda path: faulty)
    assert_falls_back(caplog, reason)


def test_many_graphs_are_not_taken_for_one_that_retraces(caplog):
    for _ in range(12):
        assert graph_function(tf.negative, [tf.TensorSpec([])], "reference")(1.0) == -1
    assert "retracing" not in caplog.text
