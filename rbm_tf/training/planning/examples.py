"""Which pairs and sentences each stage learns from."""

import logging
import random
from collections.abc import Sequence

from rbm_tf.config.settings import StageConfig
from rbm_tf.data.pairs import DEFAULT_OPTIONS, Pair, ReadOptions, sentence_key
from rbm_tf.data.reading.lines import iter_lines
from rbm_tf.data.splits import Splits
from rbm_tf.errors import RbmError

_MOST_VALIDATION_SENTENCES = 1000

logger = logging.getLogger(__name__)


def paraphrases(pairs: Sequence[Pair]) -> list[Pair]:
    """The generator's pairs."""
    return [pair for pair in pairs if pair.is_paraphrase]


def labelled(pairs: Sequence[Pair]) -> list[Pair]:
    """The evaluator's pairs. Unlabelled ones serve only where no paraphrase has a label."""
    if any(pair.label == 1 for pair in pairs):
        return [pair for pair in pairs if pair.label is not None]
    return list(pairs)


def both_ways(pairs: Sequence[Pair]) -> list[Pair]:
    return [*pairs, *map(_reversed, pairs)]


def within_budget(pairs: Sequence[Pair], settings: StageConfig, seed: int) -> list[Pair]:
    """All `pairs`; or with `max_steps`, a random choice of no more than those steps can read."""
    most = settings.most_examples
    return (
        list(pairs)
        if most is None or len(pairs) <= most
        else random.Random(seed).sample(pairs, most)
    )


def to_train_on(
    pairs: Sequence[Pair], settings: StageConfig, seed: int, unpaired: Sequence[Pair] = ()
) -> list[Pair]:
    """A stage's examples. Where not all fit its budget, a new pair goes before a reversed one."""
    most = settings.most_examples
    if most is not None and len(pairs) + len(unpaired) >= most:
        chosen = within_budget([*pairs, *unpaired], settings, seed)
        flips = settings.both_directions
        return [_reversed(x) if flips and i % 2 and x.target else x for i, x in enumerate(chosen)]
    flipped = [*map(_reversed, pairs)] if settings.both_directions else []
    if most is not None and len(flipped) > (room := most - len(pairs) - len(unpaired)):
        flipped = random.Random(seed).sample(flipped, room)
    return [*pairs, *flipped, *unpaired]


def sentences_of(pairs: Sequence[Pair]) -> list[str]:
    return [text for pair in pairs for text in (pair.source, pair.target)]


def non_parallel_sentences(
    path: str, splits: Splits, options: ReadOptions = DEFAULT_OPTIONS
) -> list[str]:
    """The file's sentences, less those that the splits hold out from the generator."""
    held_out = set(map(sentence_key, sentences_of([*splits.validation, *splits.test])))
    held_out -= set(map(sentence_key, sentences_of(paraphrases(splits.train))))
    sentences = _read_sentences(path, options)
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


def splits_of_sentences(path: str, options: ReadOptions) -> Splits:
    """No pairs to train on, and a tenth of the sentences to validate on, each with itself."""
    distinct = list({sentence_key(text): text for text in _read_sentences(path, options)}.values())
    if len(distinct) < 2:
        raise RbmError(f"{path}: needs a sentence to train on, and another to validate on")
    held_out = distinct[:: max(10, len(distinct) // _MOST_VALIDATION_SENTENCES)]
    return Splits([], [Pair(text, text, 1) for text in held_out], [])


def _read_sentences(path: str, options: ReadOptions) -> list[str]:
    lines = iter_lines(path, options)
    return [line.strip() for line in lines if line.strip()]


def _reversed(pair: Pair) -> Pair:
    return Pair(pair.target, pair.source, pair.label)
