"""An evaluator that sees word order and single changed words, which the paper's nearly cannot."""

import tensorflow as tf

from rbm_tf.config.settings import EvaluatorConfig
from rbm_tf.models.evaluators.decomposable_attention import DecomposableAttention, Sentences
from rbm_tf.models.layers.building import dense
from rbm_tf.ops import random
from rbm_tf.ops.packing import Packing

# A word starts out attending to its twin or its synonym, not to what random weights prefer.
_BARE_KEY_SCALE = 3.0
_LEARNED_KEY_SCALE = 0.4
# The few facts must be heard among hundreds of other inputs.
_FACT_SCALE = 3.0
# Whole sums are so large that the first steps switch off half of H's units for good.
_SUM_SCALE = 0.1


class ContextualAttention(DecomposableAttention):
    """Decomposable attention with four changes, the last two after Chen et al. (2017).

    Each word is read with its two neighbours. It is told whether the other side has the same word,
    as often and among the same neighbours. It is compared with what it attends to by their
    difference and product too. And the comparisons are pooled by their maximum beside their sum,
    so that one mismatch counts in a sentence of any length.
    """

    compared_parts = 4
    facts = 9
    pooled_parts = 2

    def _build_context(self, config: EvaluatorConfig, seed: int) -> None:
        self.dropout_rate = config.dropout
        self.context = dense("context", 3 * config.hidden_size, config.hidden_size, seed, "relu")

    def _in_context(
        self, vectors: tf.Tensor, words: Packing, dropout_keys: tf.Tensor | None
    ) -> tf.Tensor:
        padded = tf.pad(words.unpack(vectors), [[0, 0], [1, 1], [0, 0]])
        window = tf.concat([words.pack(padded[:, :-2]), vectors, words.pack(padded[:, 2:])], 1)
        window = random.dropout(window, self.dropout_rate, dropout_keys, "context")
        return vectors + self.context(window)

    def _keys(self, learned: tf.Tensor, bare: tf.Tensor) -> tf.Tensor:
        return tf.concat([_LEARNED_KEY_SCALE * learned, _BARE_KEY_SCALE * bare], axis=1)

    def _facts(self, side: Sentences, other: Sentences, attention: tf.Tensor) -> list[tf.Tensor]:
        same, twins = _same_word(side, other), _same_word(side, side)
        attention *= tf.cast(side.mask, tf.float32)[:, :, None]
        previous_same, next_same = _shifted(same, 1, 1), _shifted(same, -1, -1)
        after, before = same * previous_same, same * next_same
        # A word that has taken another's place stands between that one's neighbours.
        in_anothers_place = (1 - same) * previous_same * next_same
        times = tf.reduce_sum(twins, axis=2) - tf.reduce_sum(same, axis=2)
        pair_times = tf.reduce_sum(twins * _shifted(twins, 1, 1), axis=2) - tf.reduce_sum(after, 2)
        facts = [
            *(tf.reduce_max(x, axis=2) for x in (same, after, before, in_anothers_place)),
            *(tf.clip_by_value(x, -2, 2) for x in (times, pair_times)),
            # Whether it attends next to where its neighbours do, and whether it goes back.
            *(tf.reduce_sum(attention * _shifted(attention, x, x), axis=2) for x in (1, -1)),
            tf.reduce_sum(tf.cumsum(attention, 2) * _shifted(attention, 1, 0), axis=2),
        ]
        return [_FACT_SCALE * fact[:, :, None] for fact in facts]

    def _to_compare(self, own: tf.Tensor, aligned: tf.Tensor) -> list[tf.Tensor]:
        return [own, aligned, own - aligned, own * aligned]

    def _pool(self, compared: tf.Tensor, words: Packing) -> tf.Tensor:
        # What is pooled comes from a ReLU, so the padding's zeros never win.
        largest = tf.reduce_max(words.unpack(compared), axis=1)
        return tf.concat([_SUM_SCALE * words.sum_by_row(compared), largest], axis=1)


def _same_word(first: Sentences, second: Sentences) -> tf.Tensor:
    """[batch, first, second] 1 or 0, and 0 on padding."""
    is_real = first.mask[:, :, None] & second.mask[:, None, :]
    return tf.cast(is_real & (first.ids[:, :, None] == second.ids[:, None, :]), tf.float32)


def _shifted(grid: tf.Tensor, down: int, right: int) -> tf.Tensor:
    """`grid` [batch, rows, columns] moved by at most one place each way, with zeros let in."""
    padded = tf.pad(grid, [[0, 0], [1, 1], [1, 1]])
    return padded[:, 1 - down : -1 - down or None, 1 - right : -1 - right or None]
