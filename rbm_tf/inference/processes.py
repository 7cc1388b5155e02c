"""Opens a model in whichever process finds itself holding a reference to it.

TensorFlow's threads do not survive a fork, and it cannot start again. So a process that was forked
after a model had been opened hands its work to a fresh interpreter.
"""

import contextlib
import functools
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any, NamedTuple

import tensorflow as tf

from rbm_tf.errors import RbmError
from rbm_tf.inference.cached import CachedGraphs
from rbm_tf.inference.module import ServingModule
from rbm_tf.inference.precision import uses_int8
from rbm_tf.inference.runner import Runner
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.storage.cache import Cache
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import SHIPPED, ModelDirectory

_first_process: int | None = None  # to have opened a model


class Reference(NamedTuple):
    """The arguments of `Paraphraser.load`."""

    model_dir: Path | str  # a string names a shipped model, wherever that is installed
    stage: str | None
    backend: str
    plugins: frozenset[str]
    precision: str = "auto"
    is_for_a_command: bool = False  # which may use the cache

    @property
    def directory(self) -> ModelDirectory:
        return ModelDirectory(
            SHIPPED[self.model_dir] if isinstance(self.model_dir, str) else self.model_dir
        )


def open_runner(reference: Reference) -> "Runner | Delegate":
    global _first_process
    _first_process = _first_process or os.getpid()
    if _first_process != os.getpid():
        return Delegate(reference)
    directory, stage, backend = reference.directory, reference.stage, resolve(reference.backend)
    int8 = uses_int8(reference.precision, directory, backend)
    # A plug-in's code may change unseen, and a graph for a GPU is placed on one.
    can_cache = not (reference.plugins or tf.config.get_visible_devices("GPU"))
    if reference.is_for_a_command and can_cache and (cache := Cache.of_user()):
        return Runner(CachedGraphs(cache, directory, stage, backend, int8))
    model = load_model(directory, stage, plugins=reference.plugins, int8=int8)
    return Runner(ServingModule(model, backend))


def shared_runner(reference: Reference) -> "Runner | Delegate":
    """A pool sends its workers a new copy of the reference with every task."""
    directory = reference.directory
    state = f"{directory.read_manifest()!r} {directory.read_config()!r}"
    return _shared_runner(reference, os.getpid(), state)


@functools.lru_cache(maxsize=4)
def _shared_runner(reference: Reference, _process: int, _state: str) -> "Runner | Delegate":
    return open_runner(reference)


class Delegate:
    """A `Runner` in a process of its own, which ends when this one does."""

    def __init__(self, reference: Reference):
        self._lock = threading.Lock()
        self._reference = reference
        self._child: subprocess.Popen[bytes] | None = None
        self._call("")  # So that a bad model is reported now.

    def paraphrase(self, *arguments: Any) -> Any:
        return self._call("paraphrase", *arguments)

    def score(self, *arguments: Any) -> Any:
        return self._call("score", *arguments)

    def _call(self, method: str, *arguments: Any) -> Any:
        with self._lock:
            child = self._child = self._child or subprocess.Popen(
                [sys.executable, "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
            assert child.stdin and child.stdout
            try:
                pickle.dump((self._reference, method, arguments), child.stdin)
                child.stdin.flush()
                result = pickle.load(child.stdout)
            except BaseException as error:
                # After a timeout or Ctrl-C, its next answer would be to this question.
                child.kill()
                self._child, status = None, child.wait()
                if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
                    raise RbmError(f"the model's process ended with status {status}") from None
                raise
        if isinstance(result, RbmError):
            raise result
        return result


def serve() -> None:
    """Answers a `Delegate` until it goes away."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a plug-in prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    runner_of = functools.cache(open_runner)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            reference, method, arguments = pickle.load(sys.stdin.buffer)
            try:
                runner = runner_of(reference)
                result = getattr(runner, method)(*arguments) if method else None
            except RbmError as error:
                result = error
            pickle.dump(result, answers)
            answers.flush()
