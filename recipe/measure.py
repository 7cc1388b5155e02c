"""Prints a table of the first paraphrase of each system.

  python -m recipe.measure overlap --quora=DIR [--split=test] SYSTEM...
  python -m recipe.measure judged --quora=DIR --banking=DIR [--split=test] SYSTEM...

overlap  iBLEU on a whole split of Quora-I, and on its seen and unseen sources
judged   the share that passes, of unseen Quora questions and of BANKING77 sentences

A system is copy, references, shuffled, peer, bundled or a model directory; see systems.py.
Validation takes BANKING77's training file, and smaller judges.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from absl import app, flags

from rbm_tf.data.pairs import Pair, sentence_key
from rbm_tf.data.prepared import read_splits
from rbm_tf.evaluation.metrics.generation import generation_scores
from rbm_tf.evaluation.tables import format_table
from rbm_tf.files import write_text
from rbm_tf.text.tokenizer import join_words
from rbm_tf.training.planning.examples import paraphrases, sentences_of
from recipe.judges import FINAL, STAND_INS, Judges, Verdict, is_reworded
from recipe.real_text import read_banking
from recipe.systems import system


def overlap(pairs: Sequence[Pair], outputs: Sequence[str]) -> dict[str, float]:
    """No answer counts as a copy."""
    sources = [pair.source for pair in pairs]
    answered = 100 * fmean(map(is_reworded, sources, outputs))
    filled = [output or source for source, output in zip(sources, outputs, strict=True)]
    references = [[text] for text in join_words([pair.target or pair.source for pair in pairs])]
    scores = generation_scores(join_words(sources), join_words(filled), references)
    return scores | {"answered": answered}


def verdicts(judges: Judges, pairs: list[Pair], is_control: bool = False) -> list[Verdict]:
    """A control goes before the judges even if it has the same words as its source."""
    counts = [is_control or is_reworded(pair.source, pair.target) for pair in pairs]
    judged = iter(judges([pair for pair, holds in zip(pairs, counts, strict=True) if holds]))
    return [next(judged) if holds else "no answer" for holds in counts]


def _overlap_table(names: list[str], pairs: list[Pair], is_seen: list[bool], cache: Path) -> str:
    subsets = {"all": (True, False), "seen": (True,), "unseen": (False,)}
    rows = []
    for name in names:
        outputs = system(name, cache)(pairs)
        for subset, wanted in subsets.items():
            kept = [i for i, seen in enumerate(is_seen) if seen in wanted]
            scores = overlap([pairs[i] for i in kept], [outputs[i] for i in kept])
            figures = (f"{scores[key]:.1f}" for key in ("answered", "bleu4", "self_bleu4", "ibleu"))
            rows.append([name, f"{subset} ({len(kept):,})", *figures])
    header = ["System", "Sources", "Answered %", "BLEU-4", "self-BLEU-4", "iBLEU"]
    return format_table(header, rows, 2)


def _judged_table(names: list[str], sets: dict[str, list[Pair]], split: str, cache: Path) -> str:
    judges = Judges(FINAL if split == "test" else STAND_INS, cache)
    kinds: tuple[Verdict, ...] = ("passes", "other meaning", "not fluent", "no answer")
    rows = []
    for name in names:
        answer = system(name, cache)
        for title, pairs in sets.items():
            if name == "references" and not pairs[0].target:
                continue
            outputs = answer(pairs)
            made = [Pair(x.source, y, None) for x, y in zip(pairs, outputs, strict=True)]
            found = verdicts(judges, made, is_control=name == "shuffled")
            lines = (f"{y}\t{x.source}\t{x.target}\n" for x, y in zip(made, found, strict=True))
            write_text(cache / split / f"{name.replace('/', '-')}-{title}.txt", "".join(lines))
            shares = [100 * found.count(kind) / len(found) for kind in kinds]
            figures = *shares, overlap(pairs, outputs)["self_bleu4"]
            rows.append([title, name, *(f"{figure:.1f}" for figure in figures)])
    header = ["Sentences", "System", *(f"{kind.capitalize()} %" for kind in kinds), "self-BLEU-4"]
    return format_table(header, sorted(rows, key=lambda row: list(sets).index(row[0])), 2)


def main(arguments: list[str]) -> None:
    given = flags.FLAGS
    if len(arguments) < 3 or arguments[1] not in ("overlap", "judged" if given.banking else None):
        raise app.UsageError("name overlap, or judged with --banking; then at least one system")
    _, kind, *names = arguments
    quora, cache = read_splits(given.quora), Path(given.cache)
    seen = set(map(sentence_key, sentences_of(paraphrases(quora.train))))
    pairs = paraphrases(getattr(quora, given.split))
    if kind == "overlap":
        pairs = pairs[:: given.every]
        print(_overlap_table(names, pairs, [sentence_key(x.source) in seen for x in pairs], cache))
        return
    # The evaluator has read the pairs that are labelled 0, too.
    seen |= set(map(sentence_key, sentences_of(quora.train)))
    unseen = {key: x for x in pairs if (key := sentence_key(x.source)) not in seen}
    file = Path(given.banking) / ("test.csv" if given.split == "test" else "train.csv")
    sets = {
        "Quora": [*unseen.values()],
        "BANKING77": [Pair(x, "", 1) for x, _ in read_banking(file)],
    }
    drawn = {title: random.Random(1).sample(rows, given.count) for title, rows in sets.items()}
    print(_judged_table(names, drawn, given.split, cache))


if __name__ == "__main__":
    flags.DEFINE_string("quora", None, "Quora-I, from rbm prepare.", required=True)
    flags.DEFINE_string("banking", None, "The folder with BANKING77's train.csv and test.csv.")
    flags.DEFINE_enum("split", "validation", ["validation", "test"], "Tune on the first only.")
    flags.DEFINE_integer("count", 500, "The sentences of each kind to judge.", lower_bound=1)
    flags.DEFINE_integer("every", 1, "Take every so many rows for overlap.", lower_bound=1)
    flags.DEFINE_string("cache", "runs/recipe/judged", "Where outputs and verdicts are kept.")
    app.run(main)
