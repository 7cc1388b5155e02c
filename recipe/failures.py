"""Has a generator reword sentences that are new to it, for the teacher to label.

python -m recipe.failures MODEL_DIR QUORA_DIR OUTPUT
"""

import random
from pathlib import Path

from absl import app

from rbm_tf import Paraphraser
from rbm_tf.data.pairs import Pair
from rbm_tf.data.prepared import read_splits
from rbm_tf.data.splits import Splits
from rbm_tf.training.planning.examples import paraphrases, sentences_of
from recipe.meanings import Meaning, read_meanings, word
from recipe.teacher import write_pairs
from recipe.variations import Variations

_SOURCES_OF_A_KIND = 4000
# Above the default, so that about half of the attempts fail.
_NOVELTY = 0.7


def new_sentences(quora: Splits, meanings: list[Meaning], count: int) -> list[str]:
    """Up to `count` questions from pairs labelled 0, and `count` altered synthetic sentences."""
    rng = random.Random(3)
    known = set(sentences_of([*paraphrases(quora.train), *quora.validation, *quora.test]))
    questions = sorted(set(sentences_of(quora.train)) - known)
    variations = Variations(sentences_of(quora.train), rng)
    drawn = (word(rng.choice(meaning), rng) for meaning in rng.choices(meanings, k=count))
    altered = [variations.with_other_words(Pair(text, text, 1)).source for text in drawn]
    return [*rng.sample(questions, min(count, len(questions))), *altered]


def main(arguments: list[str]) -> None:
    if len(arguments) != 4:
        raise app.UsageError("name the model, the directory of Quora-I, and the file to write")
    sources = new_sentences(read_splits(arguments[2]), read_meanings()[0], _SOURCES_OF_A_KIND)
    answers = Paraphraser.load(arguments[1], precision="float32").paraphrase(
        sources, n=3, novelty=_NOVELTY
    )
    attempts = zip(sources, answers, strict=True)
    write_pairs([Pair(x, y.text, 1) for x, found in attempts for y in found], Path(arguments[3]))


if __name__ == "__main__":
    app.run(main)
