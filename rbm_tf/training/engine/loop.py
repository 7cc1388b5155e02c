"""Runs one stage to its end: steps, validation, early stopping, checkpoints and resuming."""

import collections
import contextlib
import logging
import math
import statistics
import time
from collections.abc import Callable, Iterator

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from rbm_tf.config.presets import to_yaml
from rbm_tf.errors import RbmError
from rbm_tf.progress import progress_bar
from rbm_tf.storage.checkpoints import Checkpoints
from rbm_tf.storage.manifest import Outcome, Progress, Validation
from rbm_tf.storage.model import load_weights, save_part
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.engine.signals import deferred_stop
from rbm_tf.training.engine.stage import Stage
from rbm_tf.training.engine.summaries import Summaries
from rbm_tf.training.engine.workers import Workers

_STEPS_PER_SUMMARY = 10
_DIVERGED_WEIGHT = 1e6
_HEADLINE_SCORES = (
    "reward",
    "reference_wins",
    "loss",
    "bleu2",
    "self_bleu4",
    "balanced_accuracy",
    "auc",
    "corruptions_accepted",
)

logger = logging.getLogger(__name__)


def run_stage(stage: Stage, directory: ModelDirectory, inputs: str = "") -> None:
    """Trains until the stage ends, and leaves its best weights in the model and the directory.

    `inputs` goes into the stage's record.
    """
    workers = Workers()
    with deferred_stop() as signals, _faults_named(stage):
        if workers.is_chief:
            with Summaries(directory.tensorboard(stage.name)) as summaries:
                has_ended = _Loop(stage, directory, summaries, inputs).run(workers, signals)
        else:
            has_ended = _follow(stage, workers, signals)
        # No worker leaves before the chief has saved.
        has_ended = workers.any(has_ended)
    if not has_ended:
        raise RbmError("another worker was told to stop; start them all again to resume")
    workers.copy_from_chief(stage.model.network(stage.part).weights)


@contextlib.contextmanager
def _faults_named(stage: Stage) -> Iterator[None]:
    try:
        yield
    except tf.errors.ResourceExhaustedError as error:
        raise RbmError(
            f"{stage.name}: out of memory; lower {stage.name}.batch_size or the length limits"
        ) from error
    except tf.errors.InvalidArgumentError as error:
        # A draw from NaN is no valid id, which fails an op before there is any loss to look at.
        weights = stage.model.network(stage.part).weights
        if all(np.abs(weight.numpy()).max() < _DIVERGED_WEIGHT for weight in weights):
            raise
        raise _diverged(stage, "") from error


def _diverged(stage: Stage, when: str) -> RbmError:
    return RbmError(
        f"{stage.name}: the loss or its gradient is not finite{when}; the best weights so far are"
        f" kept. Lower {stage.name}.learning_rate, and go on from them with --init_from"
    )


def _steps_together(
    stage: Stage, workers: Workers, first: int, wants_to_stop: Callable[[], bool]
) -> Iterator[dict[str, float]]:
    """Takes steps from the chief's `first` and its weights, until a worker wants to stop."""
    workers.copy_from_chief(stage.variables.values())
    steps = stage.steps(int(workers.from_chief([first])[0]))
    while not workers.any(wants_to_stop()):
        yield next(steps)


def _follow(stage: Stage, workers: Workers, signals: list[int]) -> bool:
    logger.info("%s: following the chief, which shows the progress", stage.name)
    for _ in _steps_together(stage, workers, 0, lambda: bool(signals)):
        pass
    return False


class _Loop:
    """The chief's side."""

    def __init__(self, stage: Stage, directory: ModelDirectory, summaries: Summaries, inputs: str):
        self._stage = stage
        self._settings = stage.settings
        self._directory = directory
        self._summaries = summaries
        self._checkpoints = Checkpoints(directory.checkpoints(stage.name), stage.variables)
        self._progress = self._checkpoints.restore() or Progress(inputs=inputs)
        self._started = time.monotonic() - self._progress.seconds
        self._recent: dict[str, list[float]] = collections.defaultdict(list)

    def run(self, workers: Workers, signals: list[int]) -> bool:
        """Returns whether the stage has ended."""
        stage, progress = self._stage, self._progress
        self._begin()
        steps = _steps_together(
            stage, workers, progress.step, lambda: bool(progress.outcome or signals)
        )
        with progress_bar(stage.name, stage.length, "step", progress.step) as bar:
            for metrics in steps:
                self._record(metrics)
                shown = next(key for key in ("reward", "loss", "evaluator_loss") if key in metrics)
                bar.set_postfix_str(f"{shown} {metrics[shown]:.3f}{self._budget()}", refresh=False)
                bar.update()
                progress.outcome = self._validate_if_due()
                if progress.outcome or progress.step % self._settings.checkpoint_every == 0:
                    self._save_checkpoint()
        if progress.outcome is None:
            self._save_checkpoint()
            logger.info("%s: saved at step %d; run again to resume", stage.name, progress.step)
            return False
        load_weights(self._directory, stage.model, stage.part, stage.name)
        self._publish()
        logger.info(
            "%s: %s after %d steps and %s; kept the weights of step %d",
            stage.name,
            progress.outcome,
            progress.step,
            tqdm.format_interval(progress.seconds),
            progress.best_step,
        )
        return True

    def _begin(self) -> None:
        stage, progress = self._stage, self._progress
        if not progress.has_ended(self._settings):
            progress.outcome = None
        if progress.validations:
            logger.info("%s: resuming at step %d", stage.name, progress.step)
            self._summaries.discard_from(progress.step + 1)
            return
        self._summaries.discard_from(0)
        self._summaries.code("config", to_yaml(stage.model.config), 0)
        # The starting point competes too, so a stage never leaves a model worse than it found it.
        self._validate()
        self._save_checkpoint()

    def _record(self, metrics: dict[str, float]) -> None:
        stage, progress = self._stage, self._progress
        progress.step += 1
        self._require_finite(metrics)
        for name, value in metrics.items():
            self._recent[name].append(value)
        if progress.step % _STEPS_PER_SUMMARY == 0 or progress.step == stage.length:
            means = {name: statistics.fmean(values) for name, values in self._recent.items()}
            self._summaries.scalars(f"{stage.name}_train", means, progress.step)
            self._recent.clear()

    def _require_finite(self, figures: dict[str, float]) -> None:
        if not all(map(math.isfinite, figures.values())):
            raise _diverged(self._stage, f" at step {self._progress.step}")

    def _validate_if_due(self) -> Outcome | None:
        """Returns the stage's outcome if it has ended."""
        progress = self._progress
        outcome: Outcome | None = None
        if progress.step >= self._stage.length:
            outcome = "completed"
        elif self._seconds_left() <= 0:
            outcome = "out of time"
        if outcome or self._stage.validates_after(progress.step):
            self._validate()
        since_best = sum(past.step > progress.best_step for past in progress.validations)
        if not outcome and since_best >= (self._settings.patience or math.inf):
            return "stopped early"
        return outcome

    def _validate(self) -> None:
        stage, progress = self._stage, self._progress
        scores = stage.validate()
        self._require_finite(scores)
        sign = -1 if stage.select_by == "loss" else 1
        is_best = stage.select_by == "last" or all(
            sign * scores[stage.select_by] > sign * past.scores[stage.select_by]
            for past in progress.validations
        )
        progress.validations.append(Validation(step=progress.step, scores=scores))
        if stage.companion:
            save_part(self._directory, stage.model, stage.companion, stage.name)
        if is_best:
            progress.best_step = progress.step
            save_part(self._directory, stage.model, stage.part, stage.name)
            self._publish()
        self._summaries.scalars(f"{stage.name}_validation", scores, progress.step)
        stage.illustrate(self._summaries, progress.step)
        shown = ", ".join(f"{key} {scores[key]:#.4g}" for key in _HEADLINE_SCORES if key in scores)
        logger.info("%s: step %d: validation %s", stage.name, progress.step, shown)

    def _save_checkpoint(self) -> None:
        self._progress.seconds = math.ceil(10 * (time.monotonic() - self._started)) / 10
        self._checkpoints.save(self._progress)

    def _publish(self) -> None:
        """Makes this stage's best weights the directory's current ones."""
        manifest = self._directory.read_manifest()
        manifest.stages[self._stage.name] = self._progress
        for part in filter(None, (self._stage.part, self._stage.companion)):
            setattr(manifest, part, self._stage.name)
        self._directory.write_manifest(manifest)

    def _seconds_left(self) -> float:
        return 60 * (self._settings.minutes or math.inf) - (time.monotonic() - self._started)

    def _budget(self) -> str:
        if self._settings.minutes is None:
            return ""
        return f", budget left {tqdm.format_interval(max(self._seconds_left(), 0))}"
