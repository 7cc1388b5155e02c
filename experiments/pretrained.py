"""Trains and scores the pretrained networks' rows, and rewrites docs/results.md. It resumes.

  python -m experiments.pretrained --quora1=runs/data/quora1 --quora2=runs/data/quora2

One run serves both settings. It trains on Quora-II's pairs less those that Quora-I holds out.
"""

import logging
from pathlib import Path

from absl import app, flags

import rbm_tf
from experiments import document
from experiments.records import RESULTS, judgement_path, record_path, save_judgement, save_record
from experiments.rows import PRETRAINED, PRETRAINED_RBM_SL
from experiments.scoring import HeldOutPairs, evaluator_scores
from rbm_tf.data.pairs import Pair, sentence_key
from rbm_tf.data.prepared import read_splits, write_splits
from rbm_tf.data.splits import Splits
from rbm_tf.evaluation.metrics.meteor import Meteor
from rbm_tf.storage.model_directory import ModelDirectory

CONFIG = Path(__file__).with_suffix(".yaml")


def for_both(quora1: Splits, quora2: Splits) -> Splits:
    """Quora-II's splits, with no pair to train or validate on that Quora-I holds out."""

    def key(pair: Pair) -> frozenset[str]:
        return frozenset(map(sentence_key, pair[:2]))

    held_out = set(map(key, [*quora1.validation, *quora1.test]))
    train, validation = ([x for x in pairs if key(x) not in held_out] for pairs in quora2[:2])
    return Splits(train, validation, quora2.test)


def run(quora1: Path, quora2: Path, runs: Path, results: Path, config: Path = CONFIG) -> None:
    """A result that has been saved under `results` is not measured again."""
    first, second = read_splits(quora1), read_splits(quora2)
    model, data = ModelDirectory(runs / "pretrained"), runs / "pretrained-data"
    write_splits(for_both(first, second), data)
    paraphraser = rbm_tf.train(config, data=data, model_dir=model.path)
    if not judgement_path(results / "quora1", PRETRAINED_RBM_SL).exists():
        scores = evaluator_scores(paraphraser, first.test)
        save_judgement(results / "quora1", PRETRAINED_RBM_SL, scores)
    with Meteor() as meteor:
        test = HeldOutPairs(second, meteor)
        for row, stage in ((PRETRAINED, "pretrain"), (PRETRAINED_RBM_SL, "reinforce")):
            if not record_path(results / "quora2", row, 1).exists():
                save_record(results / "quora2", *test.measure(row, 1, model, stage, None))


def main(_: list[str]) -> int:
    try:
        run(Path(flags.FLAGS.quora1), Path(flags.FLAGS.quora2), Path(flags.FLAGS.runs), RESULTS)
    except rbm_tf.RbmError as error:
        logging.error("%s", error)
        return 2
    document.rewrite()
    return 0


if __name__ == "__main__":
    for name in ("quora1", "quora2"):
        flags.DEFINE_string(name, None, "That setting's directory from rbm prepare.", required=True)
    flags.DEFINE_string("runs", "runs", "Where the model goes.")
    app.run(main)
