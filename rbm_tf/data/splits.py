"""Divides pairs into train, validation and test, by the rule that `DataConfig.split` names."""

from typing import NamedTuple

import numpy as np

from rbm_tf.config.settings import DataConfig
from rbm_tf.data.groups import BETWEEN, TEST, TRAIN, VALIDATION, assign_groups
from rbm_tf.data.links import Links
from rbm_tf.data.pairs import Pair
from rbm_tf.data.sizes import HeldOut, held_out_file_sizes, held_out_sizes, require

_UNUSED = -2


class Splits(NamedTuple):
    """Paraphrases and negatives together, in a seeded random order."""

    train: list[Pair]
    validation: list[Pair]
    test: list[Pair]


def divide(
    links: Links, held_out: np.ndarray, data: DataConfig, seed: int
) -> tuple[list[Links], dict[str, int]]:
    """The three splits of pairs that have no copies, and how many were left out and why.

    `held_out` marks the last file's pairs in the original list, for `split=file`.
    """
    # NumPy freezes RandomState's stream, so a seed gives the same split in every version.
    random = np.random.RandomState(seed)
    links = links.take(random.permutation(len(links.place)))
    positive = links.positive
    if data.split == "file":
        part = _by_file(positive, held_out[links.place], data)
    elif data.split == "group":
        part = assign_groups(links, held_out_sizes(int(positive.sum()), data), random)
    else:
        part = _by_pair(positive, held_out_sizes(int(positive.sum()), data), TRAIN)
    if data.train_size is not None:
        part[np.flatnonzero((part == TRAIN) & positive)[data.train_size :]] = _UNUSED
    return [links.take(part == index) for index in (TRAIN, VALIDATION, TEST)], {
        "negatives with their sentences in different splits": int((part == BETWEEN).sum()),
        "beyond the sizes that the config sets": int((part == _UNUSED).sum()),
    }


def _by_pair(positive: np.ndarray, sizes: HeldOut, rest: int) -> np.ndarray:
    """Holds out the first paraphrases, and the same share of the negatives."""
    part = np.full(len(positive), rest, np.int8)
    total = int(positive.sum())
    for rows in (np.flatnonzero(positive), np.flatnonzero(~positive)):
        # Rounding up gives a small split a negative, but never takes training's last.
        spare = max(0, len(rows) - (rest == TRAIN))
        validation = min(spare, -(-sizes.validation * len(rows) // total))
        test = min(spare - validation, -(-sizes.test * len(rows) // total))
        part[rows[:validation]] = VALIDATION
        part[rows[validation : validation + test]] = TEST
    return part


def _by_file(positive: np.ndarray, held_out: np.ndarray, data: DataConfig) -> np.ndarray:
    training = int(positive[~held_out].sum())
    require(training, "the input before the last file", data, train=data.train_size or 1)
    part = np.full(len(positive), TRAIN, np.int8)
    sizes = held_out_file_sizes(int(positive[held_out].sum()), data)
    part[held_out] = _by_pair(positive[held_out], sizes, _UNUSED)
    return part
