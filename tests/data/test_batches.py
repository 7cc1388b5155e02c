import itertools

import numpy as np

from rbm_tf.data.batches import Batches
from rbm_tf.data.pairs import Pair

PAIRS = [Pair("a " * (1 + i % 19), "b " * (1 + i * 7 % 17), i % 2) for i in range(810)]


def first(count, seed=1, step=0, **options):
    batches = Batches(PAIRS, 20, (15, 20), **options).for_training(seed, step)
    return list(itertools.islice(batches, count))


def rows(batches):
    return [batch.rows.numpy().tolist() for batch in batches]


def test_an_epoch_repeats_no_pair_and_the_next_is_another():
    epochs = rows(first(80))
    assert len(set(itertools.chain(*epochs[:40]))) == 800
    assert epochs[:40] != epochs[40:]
    assert rows(first(3, seed=2)) != epochs[:3]


def test_starting_at_a_later_step_gives_the_same_batches():
    assert rows(first(10, step=75)) == rows(first(85))[75:]


def test_batches_are_cut_to_length_and_hold_little_padding():
    batches = first(40)
    assert max(batch.source.words.shape[1] for batch in batches) == 15
    for side in (0, 1):
        assert np.mean([np.mean(batch[side].words != "") for batch in batches]) > 0.8
    assert all((batch.labels.numpy() == batch.rows.numpy() % 2).all() for batch in batches)


def test_cut_pairs_are_counted():
    assert Batches(PAIRS[:19], 20, (15, 20)).cut_count == 4


def test_sentences_without_a_target_are_mixed_among_the_pairs():
    mixed = [Pair("a " * 9, "b " * 9 * (i % 2), i % 2) for i in range(200)]
    batches = itertools.islice(Batches(mixed, 20, (15, 20)).for_training(1, 0), 10)
    assert all(0 < np.mean(batch.labels) < 1 for batch in batches)


def test_full_width_gives_one_shape():
    shapes = {(*b.source.words.shape, *b.target.words.shape) for b in first(9, full_width=True)}
    assert shapes == {(20, 15, 20, 20)}


def test_validation_has_every_pair_once():
    found = rows(Batches(PAIRS, 20, (15, 20)).for_validation())
    assert sorted(itertools.chain(*found)) == list(range(810))
