"""Which sentences a generator was trained on, kept as hashes so that the model ships no text."""

import hashlib
from collections.abc import Iterable

import numpy as np

from rbm_tf.data.pairs import sentence_key


def fingerprints(sentences: Iterable[str]) -> np.ndarray:
    """One uint64 for each sentence. Model directories store these, so they must never change."""
    keys = (sentence_key(sentence).encode(errors="replace") for sentence in sentences)
    return np.frombuffer(
        b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys), "<u8"
    )
