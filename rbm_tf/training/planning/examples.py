"""Which pairs and sentences each stage learns from."""

import logging
from collections.abc import Sequence

from rbm_tf.data.pairs import Pair, ReadOptions, sentence_key
from rbm_tf.data.reading.lines import iter_lines
from rbm_tf.data.splits import Splits
from rbm_tf.errors import RbmError

_MOST_VALIDATION_SENTENCES = 1000

logger = logging.getLogger(__name__)


def paraphrases(pairs: Sequence[Pair], both_directions: bool = False) -> list[Pair]:
    """The generator's pairs."""
    return _directed([pair for pair in pairs if pair.is_paraphrase], both_directions)


def labelled(pairs: Sequence[Pair], both_directions: bool = False) -> list[Pair]:
    """The evaluator's pairs. Unlabelled ones serve only where no paraphrase has a label."""
    if any(pair.label == 1 for pair in pairs):
        pairs = [pair for pair in pairs if pair.label is not None]
    return _directed(pairs, both_directions)


def sentences_of(pairs: Sequence[Pair]) -> list[str]:
    return [text for pair in pairs for text in (pair.source, pair.target)]


def non_parallel_sentences(path: str, splits: Splits, encoding: str | None = None) -> list[str]:
    """The file's sentences, less those that the splits hold out from the generator."""
    held_out = set(map(sentence_key, sentences_of([*splits.validation, *splits.test])))
    held_out -= set(map(sentence_key, sentences_of(paraphrases(splits.train))))
    sentences = _read_sentences(path, encoding)
    kept = [sentence for sentence in sentences if sentence_key(sentence) not in held_out]
    if not kept:
        raise RbmError(f"{path}: has no sentence that is not in the validation or test pairs")
    logger.info(
        "%s: using %d sentences, and leaving out %d that are in the validation or test pairs",
        path,
        len(kept),
        len(sentences) - len(kept),
    )
    return kept


def splits_of_sentences(path: str, encoding: str | None) -> Splits:
    """No pairs to train on, and a tenth of the sentences to validate on, each with itself."""
    distinct = list({sentence_key(text): text for text in _read_sentences(path, encoding)}.values())
    if len(distinct) < 2:
        raise RbmError(f"{path}: needs a sentence to train on, and another to validate on")
    held_out = distinct[:: max(10, len(distinct) // _MOST_VALIDATION_SENTENCES)]
    return Splits([], [Pair(text, text, 1) for text in held_out], [])


def _read_sentences(path: str, encoding: str | None) -> list[str]:
    lines = iter_lines(path, ReadOptions(encoding=encoding))
    return [line.strip() for line in lines if line.strip()]


def _directed(pairs: Sequence[Pair], both_directions: bool) -> list[Pair]:
    reversed_pairs = (Pair(pair.target, pair.source, pair.label) for pair in pairs)
    return [*pairs, *reversed_pairs] if both_directions else list(pairs)
