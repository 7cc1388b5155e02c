import pytest
import tensorflow as tf

from rbm_tf.ops import devices


@pytest.mark.parametrize(
    ("file", "visible", "found", "warns"),
    [
        ("nvidia0", None, [], True),
        ("nvidia3", "3", [], True),
        ("nvidia0", "", [], False),
        ("nvidia0", "-1", [], False),
        ("nvidia0", None, ["a GPU"], False),
        ("nvidiactl", None, [], False),
    ],
)
def test_an_overlooked_gpu_gets_a_warning(
    file, visible, found, warns, tmp_path, monkeypatch, caplog
):
    (tmp_path / file).touch()
    monkeypatch.setattr(devices, "DEVICE_FILES", tmp_path)
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: found)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    devices.warn_of_unused_gpu()
    assert (".[cuda]" in caplog.text) == warns
