"""Keeps a model's traced graphs and prepared weights, so that the next command starts quickly."""

import hashlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from rbm_tf.inference.freezing import Thawed, freeze
from rbm_tf.inference.graphs import GraphName, Graphs
from rbm_tf.inference.module import ServingModule
from rbm_tf.models.pretrained.base import checksum
from rbm_tf.ops import library
from rbm_tf.ops.backend import Backend
from rbm_tf.storage.cache import Cache
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory

_PACKAGE = Path(__file__).parents[1]


class CachedGraphs(Graphs):
    """Loads the model only for a graph that is not in the cache, so its files must stay."""

    def __init__(
        self,
        cache: Cache,
        directory: ModelDirectory,
        stage: str | None,
        backend: Backend,
        int8: bool,
    ):
        super().__init__(directory.read_config(), directory.read_manifest(stage).parts)
        self._cache, self._directory, self._stage = cache, directory, stage
        self._backend, self._int8 = backend, int8
        self._graphs: dict[GraphName, Callable[..., Any]] = {}
        self._lock = threading.Lock()
        self._module: ServingModule | None = None
        self._key = self._current_key()
        # To optimise a graph takes longer than it saves in all but the longest commands. The first
        # run goes without too, so that it rounds as the later ones do.
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
        if not cache.has_any(self._key):
            self._loaded()  # so that a fault in the model is reported now

    def graph(self, name: GraphName) -> Callable[..., Any]:
        with self._lock:
            if name not in self._graphs:
                self._graphs[name] = self._find_or_trace(name)
            return self._graphs[name]

    def _find_or_trace(self, name: GraphName) -> Callable[..., Any]:
        entry = f"{self._key}-{name}"
        if arrays := self._cache.read(entry):
            return Thawed(arrays)
        module = self._loaded()
        function: Any = module.graph(name)
        # Training may have replaced the weights since the key was taken.
        if self._cache.can_write() and self._current_key() == self._key:
            resources = [x for part in module.model.parts for x in part.codec.resources]
            self._cache.write(entry, freeze(function.get_concrete_function(), resources))
        return function

    def _loaded(self) -> ServingModule:
        if self._module is None:
            model = load_model(self._directory, self._stage, int8=self._int8)
            self._module = ServingModule(model, self._backend)
        return self._module

    def _current_key(self) -> str:
        """Changes with anything that a graph is made from."""
        code = [*_PACKAGE.rglob("*.py"), *Path(library.__file__).parent.glob("*.so")]
        files = [*sorted(code), *self._directory.model_files(self._stage)]
        contents = [(path.name, checksum(path)) for path in files]
        settings = self._directory.read_config().model_dump_json()
        versions = tf.__version__, keras.__version__
        identity = contents, settings, versions, self._backend, self._int8
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
