"""The program runs offline in an empty folder, and is compared with what the release answered."""

import json
import os
import runpy
import socket
import sys

import pytest

from tests.compatibility.surface import CHECKOUT, RELEASE


@pytest.fixture(autouse=True)
def offline_in_an_empty_folder(monkeypatch, tmp_path):
    def refuse(*arguments, **_):
        pytest.fail(f"it reached for the network: {arguments}")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def listed():
    """All that the release offered."""
    return json.loads((RELEASE / "surface.json").read_bytes())


def assert_kept(found, expected, where):
    """Keys may have been added, and numbers may round another way."""
    if isinstance(expected, dict):
        assert expected.keys() <= found.keys(), where
        for key, value in expected.items():
            assert_kept(found[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), f"{where}: {found} against {expected}"
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_kept(*pair, f"{where}[{index}]")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, abs=1e-3), where
    else:
        assert found == expected, where


@pytest.fixture
def as_released():
    """Asserts that a result is the one that the release gave under this name."""

    def check(name, result):
        path = RELEASE / "answers.json"
        answers, result = json.loads(path.read_bytes()), json.loads(json.dumps(result))
        if name not in answers and os.environ.get("RBM_RECORD"):
            answers[name] = result
            lines = (f'"{key}": {json.dumps(answers[key])}' for key in sorted(answers))
            path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        assert_kept(result, answers[name], name)

    return check


@pytest.fixture
def binary(capsys, monkeypatch):
    """Runs bin/VERB in this process, checks its exit status, and returns its stdout."""
    # A binary sets variables for TensorFlow, and --reward extends the path.
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(verb, *words, status=0):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", [verb, *map(str, words)])
        with pytest.raises(SystemExit) as ending:
            runpy.run_path(str(CHECKOUT / "bin" / verb), run_name="__main__")
        stdout, stderr = capsys.readouterr()
        assert ending.value.code == status, stderr
        return stdout

    return run


class Usage:
    """What the tests of one module have used, for its last test to set against the list."""

    def __init__(self, module):
        self.names = set()
        self.waiting = {name for name in vars(module) if name.startswith("test_")}

    def missing(self, names):
        if self.waiting:
            pytest.skip("needs every other test of its module to have run first")
        return sorted(set(names) - self.names)


@pytest.fixture(scope="module")
def module_usage(request):
    return Usage(request.module)


@pytest.fixture
def usage(module_usage, request):
    module_usage.waiting.discard(request.node.originalname)
    return module_usage
