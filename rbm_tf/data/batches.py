"""Length-bucketed batches. A step's batch depends on the seed and the step alone, so a resumed
run sees what an unbroken one would."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from rbm_tf.config.settings import TokenUnit
from rbm_tf.data.pairs import Pair
from rbm_tf.text.tokenizer import TOKENS_SPEC, Tokens, split_words, to_tensor, tokenize

# Sorting within this many batches removes most padding, yet batch-mates change every epoch.
_BATCHES_PER_POOL = 64


class Batch(NamedTuple):
    source: Tokens
    target: Tokens
    labels: tf.Tensor  # [batch] 1.0 where the target paraphrases the source
    rows: tf.Tensor  # [batch] each pair's index in the whole list


BATCH_SPEC = Batch(
    TOKENS_SPEC, TOKENS_SPEC, tf.TensorSpec([None], tf.float32), tf.TensorSpec([None], tf.int64)
)


class Batches:
    """A list of pairs as `tf.data` pipelines."""

    def __init__(
        self,
        pairs: Sequence[Pair],
        batch_size: int,
        max_lengths: tuple[int, int],
        unit: TokenUnit = "words",
        full_width: bool = False,
    ):
        """`max_lengths` is the number of tokens kept from the source and from the target.

        With `full_width` every batch is padded to them, so that XLA compiles a step only once.
        """
        self._unit, self._full_width = unit, full_width
        self.take = tf.function(self._take, [tf.TensorSpec([None], tf.int64)], autograph=False)
        self.pairs = pairs
        self.batch_size = min(batch_size, len(pairs))
        self.steps_per_epoch = len(pairs) // self.batch_size
        self._max_lengths = max_lengths
        sides = [pair.source for pair in pairs], [pair.target for pair in pairs]
        self._texts = [to_tensor(side) for side in sides]
        self._labels = tf.constant([float(pair.is_paraphrase) for pair in pairs])
        texts = list({text for side in sides for text in side})
        sizes = (len(words) for words, _ in split_words(texts, unit))
        counts = dict(zip(texts, sizes, strict=True))
        lengths = np.array([[counts[text] for text in side] for side in sides])
        limits = np.array(max_lengths)[:, None]
        self.cut_count = int((lengths > limits).any(axis=0).sum())
        # A sentence with no target goes among pairs of its own length, not into batches apart.
        self._lengths = np.minimum(np.where(lengths > 0, lengths, lengths[0]), limits)

    def for_training(self, seed: int, first_step: int) -> Iterator[Batch]:
        """Endless full batches, from the batch of `first_step` (counted from 0) on."""
        # One pipeline an epoch: `from_generator` would retune malloc, and slow every step.
        epoch, done = divmod(first_step, self.steps_per_epoch)
        while True:
            rows = tf.data.Dataset.from_tensor_slices(self._plan_epoch(seed, epoch)[done:])
            yield from rows.map(self.take).prefetch(2)
            epoch, done = epoch + 1, 0

    def for_validation(self) -> tf.data.Dataset:
        """Every pair once, shortest first."""
        rows = tf.data.Dataset.from_tensor_slices(self._by_length(np.arange(len(self.pairs))))
        return rows.batch(self.batch_size).map(self.take)

    def _take(self, rows: tf.Tensor) -> Batch:
        """The pairs at `rows` [batch]."""
        source, target = (
            tokenize(tf.gather(texts, rows), limit, limit if self._full_width else 1, self._unit)
            for texts, limit in zip(self._texts, self._max_lengths, strict=True)
        )
        return Batch(source, target, tf.gather(self._labels, rows), rows)

    def _plan_epoch(self, seed: int, epoch: int) -> np.ndarray:
        """[steps, batch size] indices. The few pairs left over differ from epoch to epoch."""
        rng = np.random.default_rng([seed, epoch])
        shuffled = rng.permutation(len(self.pairs))[: self.steps_per_epoch * self.batch_size]
        pool_size = _BATCHES_PER_POOL * self.batch_size
        pools = np.split(shuffled, range(pool_size, len(shuffled), pool_size))
        ordered = np.concatenate([self._by_length(pool) for pool in pools])
        return rng.permutation(ordered.reshape(-1, self.batch_size))

    def _by_length(self, rows: np.ndarray) -> np.ndarray:
        """Sorts by target length in bands of three, and by source length within a band."""
        source_lengths, target_lengths = self._lengths[:, rows]
        band = target_lengths // 3
        # Alternate bands run backwards, so a batch that straddles two is still even.
        return rows[np.lexsort((np.where(band % 2, -source_lengths, source_lengths), band))]
