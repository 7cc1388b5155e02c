"""The processes that train together: how they meet, and what they tell each other.

The chief validates, decides and writes. The others only take their share of each step.
"""

import contextlib
import functools
import hashlib
import json
import logging
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import Strategy
from rbm_tf.errors import RbmError

_TRAINING_JOBS = ("chief", "worker")
_LOST_CONTACT = (
    tf.errors.AbortedError,
    tf.errors.CancelledError,
    tf.errors.DeadlineExceededError,
    tf.errors.UnavailableError,
)

logger = logging.getLogger(__name__)


class Workers:
    """Those of the current strategy. Every worker must make the same calls in the same order."""

    def __init__(self) -> None:
        self._strategy = tf.distribute.get_strategy()
        self._is_alone = not isinstance(self._strategy, tf.distribute.MultiWorkerMirroredStrategy)
        self.is_chief: bool = self._is_alone or self._strategy.extended.should_checkpoint
        self._sums: dict[int, Callable[[np.ndarray], tf.Tensor]] = {}

    def any(self, holds: bool) -> bool:
        """Whether it holds for some worker. None goes on until all have asked."""
        return bool(self._sum(np.array([holds]))[0])

    def from_chief(self, values: Iterable[float]) -> np.ndarray:
        """The chief's values, as float64."""
        array = np.asarray(values, np.float64)
        return self._sum(array if self.is_chief else np.zeros_like(array))

    def copy_from_chief(self, variables: Iterable[Any]) -> None:
        """Gives each worker's variables the chief's values, so that only the chief reads them."""
        if self._is_alone:
            return
        variables = list(variables)
        arrays = [variable.numpy() for variable in variables]
        flat = self.from_chief(np.concatenate([np.ravel(array) for array in arrays]))
        pieces = np.split(flat, np.cumsum([array.size for array in arrays]))
        for variable, array, piece in zip(variables, arrays, pieces, strict=False):
            variable.assign(piece.reshape(array.shape).astype(array.dtype))

    def agree_on(self, facts: Iterable[object]) -> bool:
        """Whether every worker has the same facts, going by how they print."""
        if self._is_alone:
            return True
        digest = hashlib.sha256()
        for fact in facts:
            digest.update(ascii(fact).encode())
        own = list(digest.digest())
        return not self.any(self.from_chief(own).tolist() != own)

    @contextlib.contextmanager
    def in_contact(self) -> Iterator[None]:
        """Explains what the loss of another worker does to this one."""
        try:
            yield
        except _LOST_CONTACT as error:
            if self._is_alone:
                raise
            raise RbmError(
                "lost contact with another worker; start them all again, and they resume from the"
                " last checkpoint"
            ) from error

    def _sum(self, values: np.ndarray) -> np.ndarray:
        if self._is_alone:
            return values
        # A collective op keeps the shape of its first run.
        if values.size not in self._sums:
            function = functools.partial(self._sum_over_workers)
            self._sums[values.size] = tf.function(function, autograph=False)
        return self._sums[values.size](values.astype(np.float64)).numpy()

    def _sum_over_workers(self, values: tf.Tensor) -> tf.Tensor:
        own_replicas = len(self._strategy.extended.worker_devices)

        def once_for_each_worker() -> tf.Tensor:
            index = tf.distribute.get_replica_context().replica_id_in_sync_group
            return tf.where(index % own_replicas == 0, values, tf.zeros_like(values))

        return self._strategy.reduce("SUM", self._strategy.run(once_for_each_worker), axis=None)


def choose_strategy(setting: Strategy) -> tf.distribute.Strategy:
    """The caller's own strategy if there is one. Call this before TensorFlow has run anything."""
    if tf.distribute.has_strategy():
        strategy = tf.distribute.get_strategy()
        kinds = tf.distribute.MirroredStrategy, tf.distribute.MultiWorkerMirroredStrategy
        if not isinstance(strategy, kinds):
            raise RbmError(
                f"cannot train under {type(strategy).__name__}; use MirroredStrategy or"
                " MultiWorkerMirroredStrategy"
            )
        return strategy
    if setting != "single" and _workers_in(os.environ.get("TF_CONFIG") or "{}") > 1:
        return _join_cluster()
    if setting == "mirrored":
        devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
        return tf.distribute.MirroredStrategy(devices)
    return tf.distribute.get_strategy()


def _workers_in(tf_config: str) -> int:
    try:
        settings = json.loads(tf_config)
        cluster = tf.train.ClusterSpec(settings.get("cluster", {}))
        count = sum(cluster.num_tasks(job) for job in _TRAINING_JOBS if job in cluster.jobs)
        if count > 1:
            job, index = settings["task"]["type"], int(settings["task"]["index"])
            if job not in _TRAINING_JOBS:
                raise ValueError(f"a task of type {job!r} does not train")
            cluster.task_address(job, index)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise RbmError(
            f"TF_CONFIG is not usable ({type(error).__name__}: {error}); expected"
            ' {"cluster": {"worker": ["HOST:PORT", ...]}, "task": {"type": "worker", "index": 0}}'
        ) from None
    return count


@functools.cache
def _join_cluster() -> tf.distribute.Strategy:
    logger.info("Waiting for the other workers of TF_CONFIG")
    try:
        strategy = tf.distribute.MultiWorkerMirroredStrategy()
    except RuntimeError as error:
        raise RbmError(
            "TF_CONFIG names several workers, and TensorFlow is already in use; train before"
            " anything else runs, or set strategy=single"
        ) from error
    except (ValueError, tf.errors.OpError) as error:
        cause = " ".join(getattr(error, "message", str(error)).split())
        raise RbmError(f"cannot join the workers of TF_CONFIG: {cause}") from error
    # TensorFlow has taken SIGTERM for a notice that nothing here reads.
    handler = signal.getsignal(signal.SIGTERM)
    if handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)
    return strategy
