import collections
import re

from rbm_tf.config.settings import Config
from rbm_tf.data.prepared import split_pairs
from rbm_tf.data.synthetic import synthetic_pairs

PAIRS = synthetic_pairs(6000, 1)


def tokens(text):
    return re.findall(r"\w+|\S", text.lower())


def test_the_seed_decides():
    assert synthetic_pairs(51, 1) == synthetic_pairs(51, 1) != synthetic_pairs(51, 2)
    assert len(synthetic_pairs(51, 1)) == 51


def test_sentences_are_short_and_well_formed():
    for pair in PAIRS:
        for text in pair[:2]:
            assert re.fullmatch(r"[A-Z][\w ,]+[.?]", text) and len(tokens(text)) <= 14


def test_a_group_split_is_balanced_and_loses_nothing():
    _, report = split_pairs(PAIRS, Config())
    assert [counts[:2] for counts in report.counts.values()] == [
        (2400, 2400),
        (300, 300),
        (300, 300),
    ]


def test_a_small_vocabulary_must_copy_and_copying_is_enough():
    counts = collections.Counter(word for pair in PAIRS for word in tokens(" ".join(pair[:2])))
    known = {word for word, _ in counts.most_common(300)}
    unknown = [(set(tokens(t)) - known, set(tokens(s))) for s, t, label in PAIRS if label]
    assert sum(bool(words) for words, _ in unknown) > 0.7 * len(unknown)
    assert all(words <= source for words, source in unknown)
