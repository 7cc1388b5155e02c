"""Decodes held-out pairs: the test split once for a row's record, and validation for tuning."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from experiments.bootstrap import resample_counts, resampled_scores
from experiments.records import Record, StageRecord
from rbm_tf import Paraphraser
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.evaluation.metrics.classification import classification_scores
from rbm_tf.evaluation.metrics.generation import generation_scores
from rbm_tf.evaluation.metrics.meteor import Meteor
from rbm_tf.evaluation.report import method_line, subset_scores
from rbm_tf.evaluation.systems import describe_decoding
from rbm_tf.inference.paraphraser import best_texts
from rbm_tf.storage.arrays import load_arrays
from rbm_tf.storage.manifest import Progress
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.storage.seen import fingerprints
from rbm_tf.text.tokenizer import DESCRIPTIONS, join_words
from rbm_tf.training.planning.examples import labelled, paraphrases, sentences_of


def weights_digest(path: Path) -> str:
    arrays = load_arrays(path)
    return _digest(arrays[name].tobytes() for name in sorted(arrays))


def validation_scores(pairs: Sequence[Pair], paraphraser: Paraphraser | None) -> dict[str, float]:
    """The scores of a model, or of copying."""
    sources, targets, _ = zip(*pairs, strict=True)
    outputs = best_texts(paraphraser, sources) if paraphraser else sources
    references = [[text] for text in join_words(targets)]
    return _rounded(generation_scores(join_words(sources), join_words(outputs), references))


def evaluator_scores(paraphraser: Paraphraser, pairs: Sequence[Pair]) -> dict[str, float]:
    sources, targets, labels = zip(*labelled(pairs), strict=True)
    return _rounded(classification_scores(labels, paraphraser.score(sources, targets)))


class HeldOutPairs:
    def __init__(self, splits: Splits, meteor: Meteor):
        self._pairs, self._meteor = splits.test, meteor
        self._sources, targets, _ = zip(*paraphrases(splits.test), strict=True)
        self._inputs, self._references = join_words(self._sources), join_words(targets)
        trained_on = fingerprints(sentences_of(paraphrases(splits.train)))
        self._seen = np.isin(fingerprints(self._sources), trained_on).tolist()
        self.digest = _digest(f"{text}\n".encode() for text in (*self._sources, *targets))

    def measure(
        self,
        row: str,
        seed: int,
        model: ModelDirectory | None,
        stage: str | None,
        pointer_digest: str | None,
    ) -> tuple[Record, np.ndarray]:
        """The record and the resampled scores of `model` as `stage` left it, or of copying."""
        outputs, evaluator, stages, config = self._inputs, None, {}, None
        if model:
            paraphraser = Paraphraser.load(model.path, stage=stage, precision="float32")
            texts = best_texts(paraphraser, self._sources)
            lines = "".join(" ".join(text.split()) + "\n" for text in texts)
            (model.path / f"test-{row}.txt").write_text(lines, "utf-8")
            outputs, manifest = join_words(texts), model.read_manifest()
            config = model.read_config()
            stages = {
                name: _stage_record(progress)
                for name, progress in manifest.stages.items()
                if stage is None or (name == "pretrain") == (stage == "pretrain")
            }
            if manifest.evaluator in stages:
                evaluator = evaluator_scores(paraphraser, self._pairs)
        references = [[text] for text in self._references]
        rows = subset_scores(self._inputs, references, {row: outputs}, self._seen, self._meteor)
        record = Record(
            row=row,
            seed=seed,
            test_digest=self.digest,
            pointer_digest=pointer_digest,
            counts={x.subset: x.count for x in rows},
            scores={x.subset: _rounded(x.scores) for x in rows},
            evaluator=evaluator,
            method=method_line(DESCRIPTIONS["words"], meteor=True),
            decoding=describe_decoding(config) if config else None,
            stages=stages,
            config=config.model_dump(mode="json") if config else None,
        )
        counts = resample_counts(len(outputs))
        resampled = resampled_scores(self._inputs, outputs, self._references, counts, self._meteor)
        return record, resampled


def _stage_record(progress: Progress) -> StageRecord:
    kept = next(past for past in progress.validations if past.step == progress.best_step)
    return StageRecord(
        steps=progress.step,
        minutes=round(progress.seconds / 60, 1),
        before=_rounded(progress.validations[0].scores),
        after=_rounded(kept.scores),
    )


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(score, 4) for name, score in scores.items()}


def _digest(pieces: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(pieces)).hexdigest()[:16]
