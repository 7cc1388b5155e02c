"""Writes the data that each step of the recipe trains on.

  python -m recipe.mixtures KIND --quora=DIR --output=DIR [--labelled=FILE] [--nosynthetic]

generator  the paraphrases of --labelled, and synthetic ones
evaluator  every Quora training pair and synthetic paraphrases; with --labelled, those pairs too
"""

import random
from pathlib import Path

from absl import app, flags

from rbm_tf.data.pairs import Pair, read_pairs, sentence_key
from rbm_tf.data.prepared import read_splits, write_splits
from rbm_tf.data.splits import Splits
from rbm_tf.training.planning.examples import both_ways, paraphrases, sentences_of
from recipe.meanings import Meaning, draw_pairs, read_meanings
from recipe.variations import Variations

_PAIRS_PER_MEANING = 24
_EVALUATOR_PAIRS_PER_MEANING = 3
_TIMES_AN_ATTEMPT = 2
_SOURCES_PER_HELD_OUT = 15
_CHANCE_OF_OTHER_WORDS = 0.4
_LONG_PAIRS_PER_PAIR = 0.04


def for_generator(
    quora: Splits, faithful: list[Pair], meanings: list[Meaning], held_out: list[Meaning]
) -> Splits:
    """Directed pairs: `faithful` ones both ways, and drawn ones, some of them joined."""
    rng = random.Random(1)
    variations = Variations(sentences_of(quora.train), rng)
    drawn = _draw(meanings, _PAIRS_PER_MEANING, rng)
    statements = [pair for pair in drawn if pair.source[-1] == pair.target[-1] == "."]
    long = [
        variations.joined(
            [*rng.choices(statements, k=rng.choice((1, 1, 1, 2, 3, 4))), rng.choice(drawn)]
        )
        for _ in range(round(_LONG_PAIRS_PER_PAIR * len(drawn)))
    ]
    reworded = [x for x in faithful if sentence_key(x.source) != sentence_key(x.target)]
    train = [
        variations.with_other_words(pair) if rng.random() < _CHANCE_OF_OTHER_WORDS else pair
        for pair in [*both_ways(paraphrases(reworded)), *drawn, *long]
    ]
    return Splits(train, paraphrases(quora.validation)[:1000] + _draw(held_out, 4, rng), [])


def for_evaluator(quora: Splits, meanings: list[Meaning], attempts: list[Pair]) -> Splits:
    """`attempts` are a generator's outputs, with the teacher's labels."""
    drawn = _draw(meanings, _EVALUATOR_PAIRS_PER_MEANING, random.Random(2))
    held_out = set(sorted({pair.source for pair in attempts})[::_SOURCES_PER_HELD_OUT])
    learned = [pair for pair in attempts if pair.source not in held_out] * _TIMES_AN_ATTEMPT
    validation = [*quora.validation, *(pair for pair in attempts if pair.source in held_out)]
    return Splits([*quora.train, *drawn, *learned], validation, [])


def _draw(meanings: list[Meaning], count: int, rng: random.Random) -> list[Pair]:
    return [pair for meaning in meanings for pair in draw_pairs(meaning, count, rng)]


def main(arguments: list[str]) -> None:
    if arguments[1:] not in (["generator"], ["evaluator"]):
        raise app.UsageError("name one kind: generator or evaluator")
    quora, (meanings, held_out) = read_splits(flags.FLAGS.quora), read_meanings()
    meanings = meanings if flags.FLAGS.synthetic else []
    labelled = read_pairs(flags.FLAGS.labelled) if flags.FLAGS.labelled else []
    if arguments[1] == "generator":
        splits = for_generator(quora, labelled, meanings, held_out)
    else:
        splits = for_evaluator(quora, meanings, labelled)
    write_splits(splits, Path(flags.FLAGS.output))


if __name__ == "__main__":
    flags.DEFINE_string("quora", None, "Quora-I, from rbm prepare.", required=True)
    flags.DEFINE_string("output", None, "The directory to write.", required=True)
    flags.DEFINE_string("labelled", None, "Pairs from recipe.teacher.")
    flags.DEFINE_boolean("synthetic", True, "Whether to draw on wordings/.")
    app.run(main)
