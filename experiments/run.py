"""Trains and scores a setting's rows, and rewrites docs/results.md after each. It resumes.

  python -m experiments.run --setting=quora2 --data=runs/data/quora2 [--rows=rbm_sl --seeds=1,2,3]

A row is run unless it has a record from the same test pairs and the same pre-trained generator.
With --rates=1e-5,1e-4 it instead tries RbM-SL at each learning rate, on the validation pairs.
"""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

from absl import app, flags

import rbm_tf
from experiments import document
from experiments.records import RESULTS, Record, record_path, save_record
from experiments.rows import COPY, POINTER, RBM_SL, ROWS, default_rows, row_config
from experiments.scoring import HeldOutPairs, validation_scores, weights_digest
from experiments.tuning import Trial, load_trials, save_trial
from rbm_tf.config.presets import load_config
from rbm_tf.config.settings import Precision
from rbm_tf.data.prepared import read_splits
from rbm_tf.evaluation.metrics.meteor import Meteor
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.training.planning.examples import paraphrases, sentences_of

logger = logging.getLogger(__name__)


class Experiment:
    """One setting. The directory RUNS/SETTING is the preset's own run, which the rows share."""

    def __init__(
        self,
        setting: str,
        data: Path,
        runs: Path,
        results: Path,
        meteor: Meteor,
        precision: Precision | None = None,
    ):
        self._setting, self._data = setting, data
        self._overrides = {"precision": precision} if precision else {}
        name = Path(setting).stem
        self._base, self._folder = ModelDirectory(runs / name), runs / f"{name}-rows"
        self._results = results / name
        self._splits = read_splits(data)
        self._test = HeldOutPairs(self._splits, meteor)

    def run(self, names: Sequence[str], seeds: Sequence[int]) -> Iterator[Record]:
        """Yields each new record once it is saved. Only rows that fine-tune take every seed."""
        # A baseline alone must not retrain the pointer-generator, and so outdate every record.
        on_pointer = [name for name in names if ROWS[name].fine_tunes or name == POINTER]
        first, pointer = [COPY], None
        if on_pointer:
            self._train_base(["pretrain"])
            first.append(POINTER)
            pointer = weights_digest(self._base.weights("generator", "pretrain"))
        for name in dict.fromkeys([*first, *names]):
            start = pointer if name in (POINTER, *on_pointer) else None
            for seed in seeds if ROWS[name].fine_tunes else [1]:
                if not self._has_record(name, seed, start):
                    logger.info("Row %s, seed %d", name, seed)
                    record, resampled = self._test.measure(
                        name, seed, *self._train(name, seed), start
                    )
                    save_record(self._results, record, resampled)
                    yield record

    def tune(self, rates: Sequence[float]) -> Iterator[Trial]:
        """Yields each new trial once it is saved, after those of copying and of the start."""
        self._train_base(["pretrain", "fit_evaluator"])
        pointer = weights_digest(self._base.weights("generator", "pretrain"))
        trials = load_trials(self._results)
        done = {(x.row, x.learning_rate) for x in trials if x.pointer_digest == pointer}
        pairs = paraphrases(self._splits.validation)
        for name, rate in [(COPY, None), (POINTER, None), *((RBM_SL, rate) for rate in rates)]:
            if (name, rate) not in done:
                scores = validation_scores(pairs, self._trial_model(name, rate))
                trial = Trial(
                    row=name,
                    learning_rate=rate,
                    pointer_digest=pointer,
                    count=len(pairs),
                    scores=scores,
                )
                save_trial(self._results, trial)
                yield trial

    def _trial_model(self, name: str, rate: float | None) -> rbm_tf.Paraphraser | None:
        if name == COPY:
            return None
        if name == POINTER:
            return rbm_tf.Paraphraser.load(self._base.path, stage="pretrain", precision="float32")
        folder = self._folder / f"{name}-rate{rate:g}"
        rbm_tf.train(
            self._setting,
            overrides={**self._overrides, "stages": ["reinforce"], "reinforce.learning_rate": rate},
            model_dir=folder,
            init_from=self._base.path,
            init_stage="pretrain",
        )
        return rbm_tf.Paraphraser.load(folder, precision="float32")

    def _has_record(self, name: str, seed: int, start: str | None) -> bool:
        path = record_path(self._results, name, seed)
        record = Record.model_validate_json(path.read_bytes()) if path.exists() else None
        digests = self._test.digest, start
        return record is not None and (record.test_digest, record.pointer_digest) == digests

    def _train(self, name: str, seed: int) -> tuple[ModelDirectory | None, str | None]:
        """The row's model, and the stage whose generator to score."""
        if name in (COPY, POINTER):
            return (None, None) if name == COPY else (self._base, "pretrain")
        if name == RBM_SL and seed == load_config(self._setting).seed:
            self._train_base(["pretrain", "fit_evaluator", "reinforce"])
            return self._base, "reinforce"
        sentences = self._folder / "sentences.txt"
        config = row_config(self._setting, name, seed, str(sentences))
        if config.reinforce.sentences:
            self._write_sentences(sentences)
        origin: dict[str, Any] = {}
        if ROWS[name].fine_tunes:
            origin = {"init_from": self._base.path, "init_stage": "pretrain"}
            if config.stages == ("reinforce",) and config.reinforce.reward == "auto":
                self._train_base(["pretrain", "fit_evaluator"])
            else:
                origin["init_only"] = "generator"
        model = ModelDirectory(self._folder / f"{name}-seed{seed}")
        rbm_tf.train(
            config.model_dump(),
            data=self._data,
            model_dir=model.path,
            overrides=self._overrides,
            **origin,
        )
        return model, None

    def _train_base(self, stages: list[str]) -> None:
        begun = self._base.read_manifest().stages if self._base.has_begun() else {}
        if not all(stage in begun and begun[stage].outcome for stage in stages):
            overrides = {**self._overrides, "stages": stages}
            rbm_tf.train(
                self._setting, data=self._data, model_dir=self._base.path, overrides=overrides
            )

    def _write_sentences(self, path: Path) -> None:
        """The training sentences that occur in no paraphrase pair."""
        train = self._splits.train
        unpaired = set(sentences_of(train)) - set(sentences_of(paraphrases(train)))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(" ".join(x.split()) + "\n" for x in sorted(unpaired)), "utf-8")


def define_flags() -> None:
    flags.DEFINE_string("setting", None, "quora1, quora2, twitter, or a YAML file.", required=True)
    flags.DEFINE_string("data", None, "Its directory from rbm prepare.", required=True)
    flags.DEFINE_list("rows", [], f"Some of: {', '.join(ROWS)}. By default, the setting's table.")
    flags.register_validator("rows", lambda names: {*names} <= {*ROWS}, f"rows are {[*ROWS]}")
    flags.DEFINE_list("seeds", "1", "The seeds of the rows that fine-tune.")
    flags.register_validator("seeds", lambda seeds: all(map(str.isdecimal, seeds)), "not numbers")
    flags.DEFINE_list("rates", [], "Learning rates to try on the validation pairs; no row is run.")
    flags.register_validator("rates", _are_rates, "not numbers above 0")
    flags.DEFINE_enum("precision", None, get_args(Precision), "In place of the setting's own.")
    flags.DEFINE_string("runs", "runs", "Where the models go.")


def _are_rates(rates: list[str]) -> bool:
    try:
        return all(float(rate) > 0 for rate in rates)
    except ValueError:
        return False


def main(_: list[str]) -> int:
    setting, data, runs = flags.FLAGS.setting, Path(flags.FLAGS.data), Path(flags.FLAGS.runs)
    names, seeds = flags.FLAGS.rows or default_rows(setting), [*map(int, flags.FLAGS.seeds)]
    try:
        with Meteor() as meteor:
            experiment = Experiment(setting, data, runs, RESULTS, meteor, flags.FLAGS.precision)
            rates = [*map(float, flags.FLAGS.rates)]
            for _result in experiment.tune(rates) if rates else experiment.run(names, seeds):
                document.rewrite()
    except rbm_tf.RbmError as error:
        logger.error("%s", error)
        return 2
    return 0


if __name__ == "__main__":
    define_flags()
    app.run(main)
