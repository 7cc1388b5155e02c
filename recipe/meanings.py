"""Reads the synthetic sentences of wordings/, and draws pairs from them.

A line is one meaning. " == " parts its frames, and in a frame <a|b> offers a choice of words.
"""

import random
import re
import zlib
from pathlib import Path

from rbm_tf.data.pairs import Pair, sentence_key
from rbm_tf.errors import RbmError

WORDINGS = Path(__file__).parent / "wordings"

_CHOICE = re.compile(r"<([^<>]*)>")
_HELD_OUT_ONE_IN = 40
# A model that sees only whole rewrites never learns to keep what it is unsure of.
_CHANCE_OF_SAME_FRAME = 0.6

Meaning = tuple[str, ...]


def read_meanings(folder: Path = WORDINGS) -> tuple[list[Meaning], list[Meaning]]:
    """Those to train on, and those held out."""
    train: list[Meaning] = []
    held_out: list[Meaning] = []
    for path in sorted(folder.glob("*.txt")):
        for row, line in enumerate(path.read_text("utf-8").splitlines(), start=1):
            if re.search(r"[<>|]", _CHOICE.sub("", line)) or not line.strip():
                raise RbmError(f"{path}: row {row}: is empty, or has a choice that is not closed")
            is_held_out = zlib.crc32(line.encode()) % _HELD_OUT_ONE_IN == 0
            (held_out if is_held_out else train).append(tuple(line.split(" == ")))
    return train, held_out


def word(frame: str, rng: random.Random) -> str:
    """One way to say a frame."""
    text = " ".join(_CHOICE.sub(lambda found: rng.choice(found[1].split("|")), frame).split())
    text = re.sub(r" (?=[,.?!]( |$))", "", text)
    # An empty first choice takes the sentence's capital with it.
    return text[0].upper() + text[1:] if re.match(r"<\|?[A-Z]", frame) else text


def draw_pairs(meaning: Meaning, count: int, rng: random.Random) -> list[Pair]:
    """Up to `count` distinct pairs of two wordings."""
    pairs: dict[Pair, None] = {}
    for _ in range(3 * count):
        first = rng.choice(meaning)
        others = [frame for frame in meaning if frame != first]
        second = rng.choice(others) if others and rng.random() > _CHANCE_OF_SAME_FRAME else first
        source, target = word(first, rng), word(second, rng)
        if sentence_key(source) != sentence_key(target):
            pairs[Pair(source, target, 1)] = None
    return list(pairs)[:count]
