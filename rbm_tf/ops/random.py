"""Random numbers as pure functions of a 64-bit key for each row.

TensorFlow's stateless ops take one seed for a whole tensor, so a row's numbers would depend on
its batch-mates and padding, and they change under XLA. Integer hashing does neither.
"""

import math
import zlib

import tensorflow as tf


def fold(keys: tf.Tensor | int, data: tf.Tensor | int | str) -> tf.Tensor:
    """New keys from `keys` and integers (broadcast) or a name: SplitMix64's `data`-th output."""
    if isinstance(data, str):
        data = zlib.crc32(data.encode())
    mixed = _uint64(keys) + (_uint64(data) + 1) * _uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = _xorshift(mixed, shift) * _uint64(multiplier)
    return _xorshift(mixed, 31)


def split(keys: tf.Tensor, count: tf.Tensor | int) -> tf.Tensor:
    """[..., count] keys from [...] keys. A larger count only adds to the end."""
    return fold(keys[..., None], tf.range(count))


def text_keys(seed: tf.Tensor | int, texts: tf.Tensor) -> tf.Tensor:
    """[batch] keys that depend on the seed and each text alone."""
    return fold(fold(seed, "text"), tf.strings.to_hash_bucket_fast(texts, 2**63 - 1))


def uniform(keys: tf.Tensor) -> tf.Tensor:
    """One float in [0, 1) for each key."""
    top_bits = tf.bitwise.right_shift(keys, _uint64(40))
    return tf.cast(tf.cast(top_bits, tf.int32), tf.float32) * 2.0**-24


def normal(keys: tf.Tensor) -> tf.Tensor:
    """One standard normal float for each key (Box and Muller)."""
    radius = tf.sqrt(-2 * tf.math.log1p(-uniform(fold(keys, 0))))
    return radius * tf.cos(2 * math.pi * uniform(fold(keys, 1)))


def dropout(values: tf.Tensor, rate: float, keys: tf.Tensor | None, name: str) -> tf.Tensor:
    """Dropout on `values` [..., size] with `keys` [...]; with no keys it does nothing.

    An element's bits are its row's key times its column's odd multiplier (multiply-shift
    hashing), which costs one operation where a full hash costs ten.
    """
    if keys is None or rate == 0:
        return values
    rows = tf.cast(fold(keys, name), tf.uint32)
    columns = tf.cast(split(fold(0, name), values.shape[-1]), tf.uint32)
    bits = rows[..., None] * tf.bitwise.bitwise_or(columns, tf.constant(1, tf.uint32))
    kept = bits >= tf.constant(int(rate * 2**32), tf.uint32)
    return values * (tf.cast(kept, values.dtype) / (1 - rate))


def _uint64(value: tf.Tensor | int) -> tf.Tensor:
    return tf.constant(value, tf.uint64) if isinstance(value, int) else tf.cast(value, tf.uint64)


def _xorshift(value: tf.Tensor, shift: int) -> tf.Tensor:
    return tf.bitwise.bitwise_xor(value, tf.bitwise.right_shift(value, _uint64(shift)))
