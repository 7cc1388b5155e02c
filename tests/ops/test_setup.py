"""Without a compiler, the build goes on unless the native kernels are required."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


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
