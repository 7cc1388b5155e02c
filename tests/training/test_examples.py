import pytest

from rbm_tf.config.settings import StageConfig
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.training.planning import examples

YES, NO, UNSAID = Pair("a", "b", 1), Pair("c", "d", 0), Pair("e", "f", None)


def test_the_generator_learns_from_paraphrases_and_unlabelled_pairs():
    both_ways = examples.to_train_on(examples.paraphrases([YES, NO, UNSAID]), StageConfig(), 1)
    assert [pair[:2] for pair in both_ways] == [("a", "b"), ("e", "f"), ("b", "a"), ("f", "e")]


def test_the_evaluator_takes_unlabelled_pairs_only_for_want_of_labelled_paraphrases():
    assert examples.labelled([YES, NO, UNSAID]) == [YES, NO]
    assert examples.labelled([NO, UNSAID]) == [NO, UNSAID]


def test_non_parallel_sentences_leave_out_what_the_splits_hold_out(tmp_path):
    path = tmp_path / "sentences.txt"
    path.write_text("A?\n\nC.\nF\n new one \n")
    splits = Splits([YES], [Pair("a", "c", 1)], [UNSAID])
    assert examples.non_parallel_sentences(str(path), splits) == ["A?", "new one"]


@pytest.mark.parametrize(("count", "distinct"), [(100, 12), (8, 8), (5, 5)])
def test_a_budget_takes_no_more_than_its_steps_read_and_new_pairs_first(count, distinct):
    pairs = [Pair(f"a{i}", f"b{i}", 1) for i in range(count)]
    chosen = examples.to_train_on(pairs, StageConfig(max_steps=3, batch_size=4), seed=1)
    assert len(set(chosen)) == len(chosen) == min(12, 2 * count)
    assert len({frozenset(pair[:2]) for pair in chosen}) == distinct
    assert {pair.source[0] for pair in chosen} == {"a", "b"}
