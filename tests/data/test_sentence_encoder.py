import importlib.util
import sys

import numpy as np
import pytest

from rbm_tf.data.sentence_encoder import encode_words, principal_components
from rbm_tf.data.word_vectors import vectors_from_encoder
from rbm_tf.errors import RbmError

needs_extra = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ["torch", "transformers"])),
    reason="needs the encoder extra",
)


def test_components_of_a_worked_example():
    # Around (5, 5, 5), the points reach 10 along (0.6, 0.8, 0) and 1 along (0, 0, 1).
    points = 5 + np.array([[6, 8, 0], [-6, -8, 0], [0, 0, 1], [0, 0, -1]])
    expected = [[10, 0], [-10, 0], [0, 1], [0, -1]]
    np.testing.assert_allclose(principal_components(points, 2), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("points", "expected"),
    [([[1, 7, 2], [5, 7, 2]], [[-2, 0, 0, 0], [2, 0, 0, 0]]), ([[3, 4]], [[5, 0, 0, 0]])],
)
def test_fewer_words_than_dimensions(points, expected):
    np.testing.assert_allclose(principal_components(np.array(points), 4), expected, atol=1e-9)


def test_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(RbmError, match=r"\.\[encoder\]"):
        encode_words("any", ["cat"], 4)


@needs_extra
def test_missing_folder(tmp_path):
    with pytest.raises(RbmError, match="no such folder"):
        encode_words(str(tmp_path / "absent"), ["cat"], 4)


@needs_extra
def test_a_failure_in_the_child_is_one_line(tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("raise OSError('no room\\nand much more')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(RbmError, match=r"^some/model: cannot run .*: no room$"):
        encode_words("some/model", ["cat"], 4)


@needs_extra
def test_a_real_encoder_beside_tensorflow_finds_synonyms():
    import tensorflow as tf

    name = "sentence-transformers/all-MiniLM-L6-v2"
    pairs = ["big", "huge", "buy", "purchase", "doctor", "physician", "colourful", "multicolored"]
    words, vectors = vectors_from_encoder(name, ["🦜", *pairs], 16)
    assert words == pairs
    assert vectors.shape == (8, 16)
    similarity = tf.matmul(vectors, vectors, transpose_b=True).numpy()
    np.testing.assert_allclose(similarity.diagonal(), 1, rtol=1e-5)
    assert (similarity - 2 * np.eye(8)).argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4, 7, 6]
