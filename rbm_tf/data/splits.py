"""Divides pairs into train, validation and test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rbm_tf.config import Config
from rbm_tf.data.pairs import Pair, sentence_key


class Splits(NamedTuple):
    train: list[Pair]
    validation: list[Pair]
    test: list[Pair]


def split(pairs: Sequence[Pair], config: Config) -> Splits:
    copies: dict[frozenset[str], list[Pair]] = {}
    for pair in pairs:
        copies.setdefault(frozenset(map(sentence_key, pair[:2])), []).append(pair)
    kept = [
        same[0]
        for key, same in copies.items()
        if len(key) == 2 and len({p.label for p in same}) == 1
    ]
    order = np.random.RandomState(config.seed).permutation(len(kept))
    positive = np.array([kept[i].is_paraphrase for i in order])
    total = int(positive.sum())
    data = config.data
    validation = data.validation_size or max(1, total // 20)
    test = data.test_size
    if test is None:
        test = total - validation - data.train_size if data.train_size else max(1, total // 20)
    part = np.zeros(len(kept), int)
    for rows in np.flatnonzero(positive), np.flatnonzero(~positive):
        first, second = (-(-size * len(rows) // total) for size in (validation, test))
        part[rows[:first]] = 1
        part[rows[first : first + second]] = 2
    return Splits(*([kept[i] for i in order[part == index]] for index in range(3)))
