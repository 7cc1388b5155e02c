"""Pairs as links between numbered sentences, so that millions can be split as arrays."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rbm_tf.data.pairs import Pair, sentence_key

UNLABELLED = -1


class Links(NamedTuple):
    """Some of a list's pairs. Sentences with the same `sentence_key` have the same number."""

    place: np.ndarray  # [pairs], each pair's place in the list
    ends: np.ndarray  # [pairs, 2], the numbers of its source and target
    label: np.ndarray  # [pairs], 1, 0 or UNLABELLED
    sentences: int  # The numbers are below this.

    @property
    def positive(self) -> np.ndarray:
        """Which pairs count as paraphrases."""
        return self.label != 0

    def take(self, rows: np.ndarray) -> "Links":
        """The pairs that a mask or an array of positions picks."""
        return Links(self.place[rows], self.ends[rows], self.label[rows], self.sentences)


def link(pairs: Sequence[Pair], exact: bool = False) -> Links:
    """Numbers the sentences; with `exact`, by their very text. A 64-bit digest stands in for each
    key, at a tenth of the memory."""
    keys = (text if exact else sentence_key(text) for pair in pairs for text in pair[:2])
    digests = np.fromiter(map(_digest, keys), np.uint64, 2 * len(pairs))
    distinct, numbers = np.unique(digests, return_inverse=True)
    labels = (UNLABELLED if pair.label is None else pair.label for pair in pairs)
    label = np.fromiter(labels, np.int8, len(pairs))
    return Links(np.arange(len(pairs)), numbers.reshape(-1, 2), label, len(distinct))


def drop_redundant(
    links: Links, held_out: np.ndarray, directed: bool = False
) -> tuple[Links, dict[str, int]]:
    """Keeps one copy of each pair, in the list's order, and counts the others by reason.

    Unless pairs are `directed`, a pair and its reverse are copies, and equal sides are no pair.
    The one kept is held out if any is (`held_out` is a mask over the list), else labelled if any
    is, else the first.
    """
    same = (links.ends[:, 0] == links.ends[:, 1]) & (not directed)
    links = links.take(~same)
    ends = links.ends if directed else np.sort(links.ends, axis=1)
    key = ends[:, 0] * links.sentences + ends[:, 1]
    disputed = np.isin(key, np.intersect1d(key[links.label == 0], key[links.label == 1]))
    links, key = links.take(~disputed), key[~disputed]
    preferred = np.lexsort((links.label == UNLABELLED, ~held_out[links.place]))
    _, first = np.unique(key[preferred], return_index=True)
    return links.take(np.sort(preferred[first])), {
        "with the same sentence on both sides": int(same.sum()),
        "labelled both as a paraphrase and as none": int(disputed.sum()),
        "repeating another pair" + ("" if directed else ", or its reverse"): len(key) - len(first),
    }


def _digest(key: str) -> int:
    encoded = key.encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(encoded, digest_size=8).digest())
