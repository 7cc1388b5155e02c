"""A command that starts from the cache answers as one that does not."""

import os

import numpy as np
import pytest
import tensorflow as tf

import rbm_tf
from rbm_tf.inference import cached
from rbm_tf.storage import cache
from tests.tiny_bases import write_base

TEXT = "how do i learn chess ?"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RBM_CACHE_DIR", str(tmp_path / "cache"))
    yield tmp_path / "cache"
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": False})


@pytest.fixture
def loads(monkeypatch):
    calls, load = [], cached.load_model
    monkeypatch.setattr(cached, "load_model", lambda *a, **k: calls.append(a) or load(*a, **k))
    return calls


@pytest.mark.parametrize("flags", [[], ["--precision=float32", "--sample", "--avoid=chess"]])
def test_a_second_run_loads_no_model(rbm, model_dir, folder, loads, flags):
    first, second = (rbm("decode", f"--model_dir={model_dir}", *flags, TEXT) for _ in range(2))
    assert first == second and first[0] == 0 and "  0." in first[1]
    assert len(loads) == 1


def test_pretrained_networks_come_back_with_their_tokenizers(rbm, tmp_path, folder, loads):
    bases = {"generator": "bart", "evaluator": "deberta"}
    settings = {f"{part}.pretrained": write_base(tmp_path / x, x) for part, x in bases.items()}
    settings |= {"stages": [], "generator.max_target_length": 5, "decode.evaluator_weight": 0.5}
    settings |= {"evaluator.max_length": 20, "decode.checks": False}
    rbm_tf.train(model_dir=tmp_path / "model", overrides=settings)
    first, second = (rbm("decode", f"--model_dir={tmp_path}/model", TEXT) for _ in range(2))
    assert first == second and "  0." in first[1] and len(loads) == 1


def test_a_stale_or_damaged_entry_is_rebuilt(rbm, model_copy, folder, loads, tmp_path):
    (tmp_path / "pairs.tsv").write_text(f"source\ttarget\n{TEXT}\tcan i learn chess ?\n")

    def score():
        status, out, _ = rbm("score", f"--model_dir={model_copy}", f"--input={tmp_path}/pairs.tsv")
        assert status == 0
        return out

    before = score()
    [entry] = folder.iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:-100] + b"?" + whole[-99:])
    assert score() == before == score() and len(loads) == 2

    path = model_copy / "evaluator" / "fit_evaluator.npz"
    np.savez(path, **{name: 2 * x for name, x in dict(np.load(path)).items()})
    assert score() != before and len(loads) == 3


def test_a_cache_that_cannot_be_written_is_no_error(rbm, model_dir, folder):
    folder.write_text("a file in the folder's place")
    status, out, error = rbm("decode", f"--model_dir={model_dir}", TEXT)
    assert (status, error) == (0, "") and "  0." in out


def test_a_user_with_no_home_has_no_cache(monkeypatch):
    def homeless(_):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.delenv("RBM_CACHE_DIR")
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", homeless)
    assert cache.Cache.of_user() is None


def test_arrays_come_back_aligned_and_the_least_used_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 3000)
    store, arrays = cache.Cache(tmp_path), {"a": np.ones(3, np.int8), "b": np.eye(10)[:, ::-1]}
    for age, name in enumerate(["old", "new"]):
        store.write(name, arrays)
        os.utime(tmp_path / f"{name}.rbmcache", (age, age))
    found = store.read("old")
    np.testing.assert_equal(found, arrays)
    assert all(x.ctypes.data % 64 == 0 for x in found.values())
    store.write("third", arrays | {"c": np.ones(50)})
    store.write("too large", {"a": np.ones(400)})
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["old", "third"]


@pytest.mark.parametrize("length", [0, 2, 6, 100])
def test_a_file_that_was_cut_short_is_not_read(tmp_path, length):
    cache.Cache(tmp_path).write("x", {"a": np.ones(50)})
    os.truncate(tmp_path / "x.rbmcache", length)
    assert cache.Cache(tmp_path).read("x") is None
