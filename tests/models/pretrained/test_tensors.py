import json

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from rbm_tf.errors import RbmError
from rbm_tf.models.pretrained.fetching import fetch
from rbm_tf.models.pretrained.tensors import Tensors

# Exact in every floating type.
VALUES = np.array([[0.5, -2.0, 3.0], [0.0, 0.125, -96.0]])


def tensors_of(folder, *shards):
    (folder / "config.json").write_text('{"model_type": "bart"}')
    weight_map = {}
    for number, shard in enumerate(shards):
        file = "model.safetensors" if len(shards) == 1 else f"model-{number}.safetensors"
        save_file(shard, folder / file)
        weight_map |= dict.fromkeys(shard, file)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": weight_map}))
    return Tensors(fetch(str(folder), None, ["bart"]))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16, ml_dtypes.bfloat16])
def test_every_floating_type_is_read_as_float32(tmp_path, dtype):
    read = tensors_of(tmp_path, {"w": VALUES.astype(dtype)}).read("w", (2, 3))
    assert read.dtype == np.float32
    np.testing.assert_array_equal(read, VALUES)


def test_shards_read_as_one_and_other_weights_are_left_out(tmp_path):
    save_file({"stray": VALUES}, tmp_path / "adapter.safetensors")
    tensors = tensors_of(tmp_path, {"a": VALUES}, {"b": 2 * VALUES, "c": VALUES[0]})
    assert sorted(tensors) == ["a", "b", "c"]
    assert "b" in tensors and "stray" not in tensors
    np.testing.assert_array_equal(tensors.read("b", (2, 3)), 2 * VALUES)


@pytest.mark.parametrize(
    ("name", "shape", "message"),
    [
        ("absent", (2, 3), "have no tensor absent"),
        ("w", (3, 2), r"w has the shape \[2, 3\], but its config.json implies \[3, 2\]"),
        ("integers", (2, 3), "integers is I8; use a model that is not quantised"),
    ],
)
def test_an_unusable_tensor_is_named(tmp_path, name, shape, message):
    tensors = tensors_of(tmp_path, {"w": VALUES, "integers": VALUES.astype(np.int8)})
    with pytest.raises(RbmError, match=message):
        tensors.read(name, shape)


def test_weights_that_vanish_are_named(tmp_path):
    tensors = tensors_of(tmp_path, {"w": VALUES})
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(RbmError, match=r"model\.safetensors: cannot read the weights"):
        tensors.read("w", (2, 3))
