"""Measures what a model, or another system, answers for a list of pairs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rbm_tf.config import Config
from rbm_tf.data.pairs import Pair
from rbm_tf.errors import RbmError
from rbm_tf.metrics.report import EvaluatorScores, Report, Row, generation_rows, method_line
from rbm_tf.ops.backend import resolve
from rbm_tf.serving.paraphraser import Paraphraser, best_texts
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.storage.seen import fingerprints
from rbm_tf.text.tokenizer import DESCRIPTION, join_words


def evaluate_model(
    model_dir: str,
    stage: str | None,
    backend: str,
    pairs: Sequence[Pair],
    train: Sequence[Pair] | None,
    meteor: bool,
) -> Report:
    """Scores the generator on the paraphrase pairs, and the evaluator on the labelled ones."""
    directory = ModelDirectory(model_dir)
    model = load_model(directory, stage)
    paraphraser = Paraphraser(model, resolve(backend))
    paraphrases = [pair for pair in pairs if pair.is_paraphrase]
    rows, decoding, evaluator = [], None, None
    if model.generator and paraphrases:
        outputs = best_texts(paraphraser, [pair.source for pair in paraphrases])
        name = f"generator after {stage}" if stage else "generator"
        seen = directory.read_seen()
        rows = _rows(name, outputs, paraphrases, _seen_in(train) if seen is None else seen, meteor)
        decoding = _describe_decoding(model.config)
    if model.evaluator and len(paraphrases) < len(pairs):
        sources, targets, labels = zip(*(p for p in pairs if p.label is not None), strict=True)
        evaluator = EvaluatorScores.measure(labels, paraphraser.score(sources, targets))
    if not rows and not evaluator:
        raise RbmError(
            "nothing to score: a generator needs paraphrase pairs, and an evaluator needs pairs"
            " labelled 0"
        )
    method = method_line(DESCRIPTION, meteor)
    return Report(rows=rows, evaluator=evaluator, decoding=decoding, method=method)


def evaluate_hypotheses(
    path: str,
    hypotheses: Sequence[str],
    pairs: Sequence[Pair],
    train: Sequence[Pair] | None,
    meteor: bool,
) -> Report:
    """Scores the lines of the file at `path`, one for each paraphrase pair."""
    paraphrases = [pair for pair in pairs if pair.is_paraphrase]
    if len(hypotheses) != len(paraphrases) or not paraphrases:
        raise RbmError(
            f"{path}: has {len(hypotheses)} lines, and the data has {len(paraphrases)} paraphrase"
            " pairs; give one line for each"
        )
    rows = _rows(Path(path).name, hypotheses, paraphrases, _seen_in(train), meteor)
    return Report(rows=rows, method=method_line(DESCRIPTION, meteor))


def _seen_in(train: Sequence[Pair] | None) -> np.ndarray | None:
    if train is None:
        return None
    return fingerprints(text for pair in train if pair.is_paraphrase for text in pair[:2])


def _rows(
    name: str, outputs: Sequence[str], pairs: Sequence[Pair], seen: np.ndarray | None, meteor: bool
) -> list[Row]:
    sources = [pair.source for pair in pairs]
    references = [[text] for text in join_words([pair.target for pair in pairs])]
    is_seen = None if seen is None else np.isin(fingerprints(sources), seen).tolist()
    systems = {name: join_words(outputs)}
    return generation_rows(join_words(sources), references, systems, is_seen, meteor)


def _describe_decoding(config: Config) -> str:
    decode, sizes = config.decode, config.generator
    choice = "best hypothesis that is not a copy" if decode.skip_copies else "raw best hypothesis"
    return (
        f"the {choice} of beam {max(decode.beam_size, 1 + decode.skip_copies)},"
        f" length penalty {decode.length_penalty:g},"
        f" UNK {'banned' if decode.ban_unknown else 'allowed'};"
        f" sources cut at {sizes.max_source_length} tokens and outputs at"
        f" {sizes.max_target_length}, references whole; no answer counts as a copy."
    )
