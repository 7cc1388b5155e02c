"""Measures what a model, or another system, answers for a list of pairs."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from rbm_tf.config.settings import Config, TokenUnit
from rbm_tf.data.pairs import Pair
from rbm_tf.data.references import Referenced
from rbm_tf.errors import RbmError
from rbm_tf.evaluation.report import EvaluatorScores, Report, Row, generation_rows, method_line
from rbm_tf.inference.paraphraser import Paraphraser, best_texts
from rbm_tf.inference.precision import uses_int8
from rbm_tf.ops.backend_choice import resolve
from rbm_tf.storage.model import load_model
from rbm_tf.storage.model_directory import ModelDirectory
from rbm_tf.storage.seen import fingerprints
from rbm_tf.text.tokenizer import DESCRIPTIONS, join_words


def evaluate_model(
    model_dir: str,
    stage: str | None,
    backend: str,
    referenced: Sequence[Referenced],
    pairs: Sequence[Pair],
    train: Sequence[Pair] | None,
    meteor: bool,
    plugins: Collection[str] = (),
    precision: str = "auto",
) -> Report:
    """Scores the generator on `referenced`, and the evaluator on the labelled `pairs`."""
    directory = ModelDirectory(model_dir)
    int8 = uses_int8(precision, directory, resolve(backend))
    model = load_model(directory, stage, plugins=plugins, int8=int8)
    paraphraser, unit = Paraphraser(model, resolve(backend)), model.config.tokens
    rows, decoding, evaluator = [], None, None
    if model.generator and referenced:
        outputs = best_texts(paraphraser, [row.source for row in referenced])
        name = f"generator after {stage}" if stage else "generator"
        seen = directory.read_seen()
        seen = _seen_in(train) if seen is None else seen
        rows = _rows(name, outputs, referenced, seen, meteor, unit)
        decoding = describe_decoding(model.config) + "; in int8" * int8
    if model.evaluator and not all(pair.is_paraphrase for pair in pairs):
        sources, targets, labels = zip(*(p for p in pairs if p.label is not None), strict=True)
        evaluator = EvaluatorScores.measure(labels, paraphraser.score(sources, targets))
    if not rows and not evaluator:
        raise RbmError(
            "nothing to score: a generator needs paraphrase pairs, and an evaluator needs pairs"
            " labelled 0"
        )
    method = method_line(_tokenisation(unit, referenced), meteor)
    return Report(rows=rows, evaluator=evaluator, decoding=decoding, method=method)


def evaluate_hypotheses(
    path: str,
    hypotheses: Sequence[str],
    referenced: Sequence[Referenced],
    train: Sequence[Pair] | None,
    meteor: bool,
    unit: TokenUnit,
) -> Report:
    """Scores the lines of the file at `path`, one for each of `referenced`."""
    rows = _rows(Path(path).name, hypotheses, referenced, _seen_in(train), meteor, unit)
    return Report(rows=rows, method=method_line(_tokenisation(unit, referenced), meteor))


def _seen_in(train: Sequence[Pair] | None) -> np.ndarray | None:
    if train is None:
        return None
    return fingerprints(text for pair in train if pair.is_paraphrase for text in pair[:2])


def _rows(
    name: str,
    outputs: Sequence[str],
    referenced: Sequence[Referenced],
    seen: np.ndarray | None,
    meteor: bool,
    unit: TokenUnit,
) -> list[Row]:
    sources = [row.source for row in referenced]
    texts = iter(join_words([text for row in referenced for text in row.references], unit))
    references = [[next(texts) for _ in row.references] for row in referenced]
    is_seen = None if seen is None else np.isin(fingerprints(sources), seen).tolist()
    systems = {name: join_words(outputs, unit)}
    return generation_rows(join_words(sources, unit), references, systems, is_seen, meteor)


def _tokenisation(unit: TokenUnit, referenced: Sequence[Referenced]) -> str:
    most = max((len(row.references) for row in referenced), default=1)
    return DESCRIPTIONS[unit] + (f"; up to {most} references for a source" if most > 1 else "")


def describe_decoding(config: Config) -> str:
    decode, sizes = config.decode, config.generator
    choice = "best hypothesis that is not a copy" if decode.skip_copies else "raw best hypothesis"
    beams = max(decode.beam_size, 1 + decode.checks + decode.skip_copies)
    added = ["checks", "protect", "english_only", "by_sentence", "evaluator_weight", "novelty"]
    added += ["novelty_spread", "change_weight", "min_score"]
    settings = "".join(
        f" {name}={getattr(decode, name)}," for name in added if getattr(decode, name)
    )
    return (
        f"the {choice} of beam {beams},{settings}"
        f" length penalty {decode.length_penalty:g},"
        f" UNK {'banned' if decode.ban_unknown else 'allowed'};"
        f" sources cut at {sizes.max_source_length} tokens and outputs at"
        f" {sizes.max_target_length}, references whole; no answer counts as a copy."
    )
