"""Labels pairs anew: 1 where the teacher finds entailment both ways, and 0 elsewhere.

  python -m recipe.teacher PAIRS LABELLED

Pairs that are labelled 0 already are left out. Sides that differ much in length get 0 unread.
"""

import itertools
from pathlib import Path

from absl import app
from tqdm import tqdm

from rbm_tf.data import split_files
from rbm_tf.data.pairs import Pair, read_pairs
from rbm_tf.files import atomic_writer
from recipe.entailment import Entailment

TEACHER = "cross-encoder/nli-MiniLM2-L6-H768"
_PAIRS_AT_ONCE = 10_000
_MOST_LENGTH_RATIO = 1.5


def write_pairs(pairs: list[Pair], path: Path) -> None:
    with atomic_writer(path) as stream:
        split_files.dump(pairs, stream)


def is_even(pair: Pair) -> bool:
    shorter, longer = sorted(len(text.split()) for text in pair[:2])
    return longer <= max(_MOST_LENGTH_RATIO * shorter, shorter + 2)


def main(arguments: list[str]) -> None:
    if len(arguments) != 3:
        raise app.UsageError("name the file of pairs, and the file to write")
    pairs = [pair for pair in read_pairs(arguments[1]) if pair.is_paraphrase]
    even = list(filter(is_even, pairs))
    teacher, verdicts = Entailment(TEACHER), []
    for start in tqdm(range(0, len(even), _PAIRS_AT_ONCE), unit_scale=_PAIRS_AT_ONCE):
        verdicts += teacher.both_ways(even[start : start + _PAIRS_AT_ONCE])
    accepted = set(itertools.compress(even, verdicts))
    write_pairs([x._replace(label=int(x in accepted)) for x in pairs], Path(arguments[2]))


if __name__ == "__main__":
    app.run(main)
