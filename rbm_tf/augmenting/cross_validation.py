"""Cross-validates a quick classifier with and without the new examples.

Each fold is augmented afresh, as if its training part were all the data. So a held-out example
lends it no paraphrase and no entity's value, and has no say in what is dropped.
"""

import collections
import dataclasses
import math
import random
from collections.abc import Iterable

import numpy as np
import scipy.sparse.csgraph
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from rbm_tf.augmenting.augmenter import Augmenter
from rbm_tf.augmenting.check import FOLDS, Check, Outcome
from rbm_tf.augmenting.entities import Annotated, Entities
from rbm_tf.augmenting.formats.dataset import Item
from rbm_tf.augmenting.index import WORD
from rbm_tf.augmenting.intake import entities_of, is_example
from rbm_tf.augmenting.job import Job
from rbm_tf.augmenting.rewording import Reword
from rbm_tf.data.pairs import sentence_key
from rbm_tf.progress import progress_bar

# The classifier holds a weight for each of these and each label.
_MAX_FEATURES = 100_000

Labelled = list[tuple[str, str]]


def cross_validate(items: Iterable[Item], job: Job, reword: Reword) -> Check:
    """`reword` should remember its answers, as every fold asks again."""
    examples = [item._replace(record=None) for item in items if is_example(item)]
    counts = collections.Counter(item.label for item in examples)
    closed = {label for label, count in counts.items() if not job.room(label, count)}
    # These paraphrase some other row, which may be held out.
    marked = sum(item.is_marked for item in examples)
    examples = [item for item in examples if not item.is_marked]
    groups = _groups(examples, closed, reword)
    target = job.target_count and math.ceil(job.target_count * (FOLDS - 1) / FOLDS)
    fold_job = dataclasses.replace(job, target_count=target, skip_labels=closed)

    outcomes: list[Outcome] = []
    added, folds = 0, _folds(groups, examples, int(job.options.seed))
    with progress_bar("check", len(folds), "fold") as bar:
        for fold in folds:
            held_out = {row for group in fold for row in group}
            split = [x._replace(is_held_out=row in held_out) for row, x in enumerate(examples)]
            train, new = _labelled(filter(is_example, split)), _new(split, fold_job, reword)
            test = _labelled(examples[group[0]] for group in fold)
            before = are_right(train, test)
            after = are_right(train + new, test) if new else before
            outcomes += map(Outcome, (label for _, label in test), before, after)
            added += len(new)
            bar.update()
    return Check.of(counts, outcomes, has_new=added > 0, marked=marked)


def are_right(train: Labelled, test: Labelled) -> list[bool]:
    """Whether a classifier that learns from `train` gives each of `test` its label."""
    words = TfidfVectorizer(
        token_pattern=rf"{WORD.pattern}|\S",
        ngram_range=(1, 2),
        max_features=_MAX_FEATURES,
        sublinear_tf=True,
    )
    classifier = make_pipeline(words, LinearSVC(dual=True, random_state=0))
    classifier.fit(*zip(*train, strict=True))
    texts, labels = zip(*test, strict=True)
    return (classifier.predict(texts) == np.array(labels)).tolist()


def _groups(examples: list[Item], closed: set[str], reword: Reword) -> list[list[int]]:
    """The rows that must be held out together: those with the same text, and those of a label
    of which one is the model's paraphrase of another, as in a file that lost its marks."""
    sources = list(map(entities_of, examples))
    keys = [sentence_key(source.plain) for source in sources]
    with_text = {key: row for row, key in enumerate(keys)}
    with_both = {(key, examples[row].label): row for row, key in enumerate(keys)}
    links = [(row, with_text[key]) for row, key in enumerate(keys)]
    rows = [row for row, item in enumerate(examples) if item.label not in closed]
    for row, answers in zip(rows, reword([sources[row] for row in rows]), strict=True):
        others = (with_both.get((sentence_key(x.text), examples[row].label)) for x in answers)
        links += [(row, other) for other in others if other is not None]
    ends = np.array(links, int).reshape(-1, 2).T
    graph = scipy.sparse.coo_matrix((np.ones(len(links)), tuple(ends)), shape=(len(keys),) * 2)
    groups = collections.defaultdict(list)
    for row, group in enumerate(scipy.sparse.csgraph.connected_components(graph, False)[1]):
        groups[group].append(row)
    return list(groups.values())


def _folds(groups: list[list[int]], examples: list[Item], seed: int) -> list[list[list[int]]]:
    """Each fold's groups. A label's only group is never held out, since nothing could teach it."""
    by_label = collections.defaultdict(list)
    for group in random.Random(seed).sample(groups, len(groups)):
        by_label[examples[group[0]].label].append(group)
    if len(by_label) < 2:
        return []
    deck = [group for own in by_label.values() if len(own) > 1 for group in own]
    return [deck[fold::FOLDS] for fold in range(min(FOLDS, len(deck)))]


def _labelled(items: Iterable[Item]) -> Labelled:
    return [(entities_of(item).plain, item.label) for item in items]


def _new(items: list[Item], job: Job, reword: Reword) -> Labelled:
    augmenter = Augmenter(items, job)
    augmented = augmenter.within_target(list(augmenter.paraphrase(reword)))
    return [
        (Entities(Annotated(example.text, example.entities)).plain, item.label)
        for item, new in augmented
        for example in new
    ]
