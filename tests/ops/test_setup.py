"""What cannot be built is left out, unless it is required."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow as tf


@pytest.mark.parametrize(("required", "status"), [("0", 0), ("1", 1)])
def test_no_compiler(tmp_path, required, status):
    result = subprocess.run(
        [sys.executable, "setup.py", "build_ext", "--build-lib", tmp_path],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "CXX": "absent++", "RBM_CUDA": "0", "RBM_REQUIRE_NATIVE": required},
        capture_output=True,
        text=True,
    )
    assert result.returncode == status, result.stderr
    assert "there is no C++ compiler named absent++" in result.stderr


def test_a_failed_cuda_link_keeps_the_cpu_kernels(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath / "kernels")
    op_library = importlib.import_module("op_library")
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels" / "one.cc").write_text("int one() { return 1; }")
    monkeypatch.setattr(op_library, "ROOT", tmp_path)
    monkeypatch.setattr(op_library, "CPU_SOURCES", ("one.cc",))
    monkeypatch.setattr(op_library.Toolchain, "cuda_inputs", lambda self: ["-labsent"])
    monkeypatch.setenv("RBM_CUDA", "1")
    with pytest.raises(op_library.BuildError):
        op_library.build_library(tmp_path / "ops", tmp_path / "cache")

    monkeypatch.delenv("RBM_CUDA")
    monkeypatch.setattr(op_library.shutil, "which", str)
    monkeypatch.setattr(op_library, "_major", lambda _: op_library._cuda_of_tensorflow())
    monkeypatch.setattr(tf.test, "is_built_with_cuda", lambda: True)
    op_library.build_library(tmp_path / "ops", tmp_path / "cache")
    assert len(list((tmp_path / "ops").glob("_kernels-tf*.so"))) == 1


@pytest.mark.parametrize("other", [False, True])
def test_a_toolkit_must_be_of_tensorflows_cuda_version(tmp_path, monkeypatch, pytestconfig, other):
    monkeypatch.syspath_prepend(pytestconfig.rootpath / "kernels")
    op_library = importlib.import_module("op_library")
    major = int(op_library._cuda_of_tensorflow()) + other
    (nvcc := tmp_path / "bin" / "nvcc").parent.mkdir()
    nvcc.write_text(f"#!/bin/sh\necho 'Cuda compilation tools, release {major}.1, V{major}.1.0'\n")
    nvcc.chmod(0o755)
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    mismatch = op_library.Toolchain(tmp_path).cuda_mismatch()
    assert f"{nvcc} is of CUDA {major}," in mismatch if other else mismatch is None
