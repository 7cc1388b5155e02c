import signal
import subprocess
import sys

import pytest

from rbm_tf import RbmError
from rbm_tf.files import atomic_folder, atomic_writer


def test_two_writers_of_one_file_leave_one_of_them_whole(tmp_path):
    with atomic_writer(tmp_path / "out") as first:
        first.write(b"the first")
        with atomic_writer(tmp_path / "out") as second:
            second.write(b"a second, longer one")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"the first"]


def test_a_writer_that_may_not_overwrite_keeps_both_results_when_it_is_overtaken(tmp_path):
    with (
        pytest.raises(RbmError, match="this result is in"),
        atomic_writer(tmp_path / "out.csv", overwrite=False) as first,
    ):
        first.write(b"the first")
        (tmp_path / "out.csv").write_bytes(b"another")
    assert (tmp_path / "out.csv").read_bytes() == b"another"
    assert [path.read_bytes() for path in tmp_path.glob("*-out.csv")] == [b"the first"]


def test_so_does_a_folder(tmp_path):
    with (
        pytest.raises(RbmError, match="this result is in"),
        atomic_folder(tmp_path / "out", overwrite=False) as first,
    ):
        (first / "first").touch()
        (tmp_path / "out" / "another").mkdir(parents=True)
    assert sorted(path.name for path in tmp_path.glob("*out/*")) == ["another", "first"]


def test_sigterm_leaves_nothing_behind_and_still_ends_the_process(tmp_path):
    script = """
import pathlib, signal, sys
from rbm_tf.files import atomic_folder, atomic_writer
with atomic_folder(pathlib.Path(sys.argv[1], "a")), atomic_writer(pathlib.Path(sys.argv[1], "b")):
    signal.raise_signal(signal.SIGTERM)
"""
    child = subprocess.run([sys.executable, "-c", script, tmp_path])
    assert (child.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])
