"""Words that a search may not write, and lengths at which it may not end."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.text.sequences import END

ANY = -1


class Bans(NamedTuple):
    words: tf.Tensor  # [batch, count] ids
    after: tf.Tensor  # [batch, count] the id after which each is banned, or ANY
    fewest: tf.Tensor  # [batch] ids in a sentence, with END
    most: tf.Tensor  # [batch]

    def forbid(self, previous: tf.Tensor, words: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        """[batch, k] which of `words` may not follow `previous` [batch], as id number `length`."""
        applies = (self.after == ANY) | (self.after == previous[:, None])
        is_banned = (words[:, :, None] == self.words[:, None, :]) & applies[:, None, :]
        ends_early = (words == END) & (length < self.fewest)[:, None]
        return tf.reduce_any(is_banned, axis=2) | ends_early | (length > self.most)[:, None]
