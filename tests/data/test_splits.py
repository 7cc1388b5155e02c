import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rbm_tf.config.settings import Config, DataConfig
from rbm_tf.data.pairs import Pair, sentence_key
from rbm_tf.data.prepared import prepare_splits, split_pairs
from rbm_tf.errors import RbmError


def split(pairs, seed=1, **data):
    return split_pairs(pairs, Config(seed=seed, data=DataConfig(**data)))


def unlinked(count, label, tag=""):
    return [Pair(f"{tag}a {label} {i}", f"{tag}b {label} {i}", label) for i in range(count)]


def group(name, size):
    return [Pair(f"{name} 0", f"{name} {i + 1}", 1) for i in range(size)]


def sizes(splits, label=1):
    return [sum(pair.label == label for pair in part) for part in splits]


def assert_disjoint(splits):
    keys = [{sentence_key(text) for pair in part for text in pair[:2]} for part in splits]
    assert sum(map(len, keys)) == len(set().union(*keys))


@pytest.mark.parametrize("rule", ["pair", "group"])
def test_sizes_count_paraphrases_and_negatives_follow_in_proportion(rule):
    pairs = unlinked(100, 1) + unlinked(200, 0)
    splits, _ = split(pairs, split=rule, train_size=70, validation_size=10)
    assert (sizes(splits), sizes(splits, 0)) == ([70, 10, 20], [140, 20, 40])
    assert sorted(pair for part in splits for pair in part) == sorted(pairs)


@pytest.mark.parametrize("rule", ["pair", "group"])
@pytest.mark.parametrize(
    ("count", "data", "expected"),
    [
        (3, {}, [1, 1, 1]),
        (20, {}, [16, 2, 2]),
        (100, {"test_size": 0}, [90, 10, 0]),
        (100, {"train_size": 96}, [96, 2, 2]),
        (100, {"train_size": 30, "test_size": 5}, [30, 10, 5]),
    ],
)
def test_sizes_that_are_not_set(rule, count, data, expected):
    assert sizes(split(unlinked(count, 1), split=rule, **data)[0]) == expected


@pytest.mark.parametrize("rule", ["pair", "group"])
def test_the_seed_decides(rule):
    first, again, other = (split(unlinked(50, 1), seed, split=rule)[0] for seed in (1, 1, 2))
    assert first == again and first.test != other.test


def test_a_seed_gives_the_same_split_in_every_version():
    splits, _ = split(unlinked(10, 1), split="pair")
    assert (splits.validation[0].source, splits.test[0].source) == ("a 1 2", "a 1 9")


def test_copies_and_contradictions_are_dropped_and_counted():
    extra = [
        Pair("x y", "z w", None),
        Pair("Z w?", "x  y", 1),
        Pair("same", "Same!", 1),
        Pair("p", "q", 1),
        Pair("q", "p", 0),
    ]
    splits, report = split(unlinked(10, 1) + extra, split="pair")
    assert {pair for part in splits for pair in part} == {*unlinked(10, 1), extra[1]}
    assert str(report).splitlines()[:3] == [
        "Dropped 1 with the same sentence on both sides",
        "Dropped 2 labelled both as a paraphrase and as none",
        "Dropped 1 repeating another pair, or its reverse",
    ]


def test_the_report_measures_overlap():
    test = split(group("hub", 20), split="pair")[1].counts["test"]
    assert (test.sources_in_train, test.sentences_in_train) == (1, pytest.approx(1 / 3))


def test_large_groups_stay_in_training():
    pairs = group("huge", 300) + group("large", 60) + unlinked(640, 1)
    for seed in range(5):
        splits, _ = split(pairs, seed)
        assert sizes(splits) == [800, 100, 100]
        assert set(pairs[:360]) <= set(splits.train)


def test_negatives_that_chain_everything_still_reach_every_split():
    rng, positives = random.Random(0), unlinked(1000, 1)
    negatives = [
        Pair(a.source, b.target, 0) for a, b in (rng.sample(positives, 2) for _ in range(2000))
    ]
    splits, report = split(positives + negatives)
    assert_disjoint(splits)
    assert sizes(splits) == [800, 100, 100]
    assert min(sizes(splits, 0)) >= 70 and sum(sizes(splits, 0)) >= 1500
    assert sum(report.dropped.values()) == 2000 - sum(sizes(splits, 0))


def test_a_few_large_groups_are_held_out_whole():
    splits, report = split([p for name in "abcde" for p in group(name, 30)], validation_size=10)
    assert sizes(splits) == [90, 30, 30]
    assert report.notes() == ["data.validation_size is 10, which whole groups do not add up to."]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40), st.integers(0, 1)), min_size=8))
def test_no_sentence_is_in_two_splits_of_any_graph(edges):
    pairs = [Pair(f"s {first}", f"S {second}?", label) for first, second, label in edges]
    try:
        splits, report = split(pairs)
    except RbmError as error:
        assert "too little data" in str(error)
        return
    assert_disjoint(splits)
    assert min(sizes(splits)) >= 1
    assert sum(map(len, splits)) + sum(report.dropped.values()) == len(pairs)


@pytest.mark.parametrize(
    ("pairs", "data", "message"),
    [
        ([], {}, "has 0 distinct paraphrase pairs"),
        (unlinked(2, 1) + unlinked(50, 0), {}, "has 2 distinct paraphrase pairs"),
        (unlinked(50, 1), {"train_size": 100}, "lower data.train_size"),
        (group("hub", 50), {}, "1 group.*data.split=pair"),
        (unlinked(50, 1), {"split": "file"}, "needs input files"),
    ],
)
def test_too_little_data(pairs, data, message):
    with pytest.raises(RbmError, match=message):
        split(pairs, **data)


def test_the_last_file_alone_is_held_out(tmp_path):
    held_out = unlinked(9, 1, "held ") + unlinked(18, 0, "held ")
    paths = [tmp_path / "first.tsv", tmp_path / "last.tsv"]
    for path, pairs in zip(paths, [unlinked(20, 1) + held_out[:2], held_out], strict=True):
        path.write_text("".join("{}\t{}\t{}\n".format(*pair) for pair in pairs))
    config = Config(data=DataConfig(split="file"))
    splits, _ = prepare_splits(paths, config)
    assert (sizes(splits), sizes(splits, 0)) == ([20, 3, 6], [0, 6, 12])
    assert sorted(splits.validation + splits.test) == sorted(held_out)
    with pytest.raises(RbmError, match="two or more"):
        prepare_splits(paths[:1], config)
