import numpy as np
import scipy.sparse
from sklearn.preprocessing import normalize

from benchmarks.scale import index_examples, measure_index
from rbm_tf.augmenting.index import ExampleIndex
from rbm_tf.augmenting.neighbours import ApproximateSearch


def test_the_approximate_search_gives_the_verdicts_of_the_exact_one():
    assert measure_index(index_examples(6_000, None))[1] >= 0.99


def test_it_finds_a_rare_feature_among_common_ones_and_scores_few_examples():
    rng = np.random.default_rng(0)
    examples = np.hstack([rng.random((20_000, 8)), np.zeros((20_000, 1))]).astype(np.float32)
    examples[12_345, 8] = 3
    examples = scipy.sparse.csr_matrix(normalize(examples))
    rows, cosines = ApproximateSearch(examples).candidates(examples[[12_345]])
    assert rows.size < 200
    assert rows[0, cosines.argmax()] == 12_345
    np.testing.assert_allclose(cosines, (examples[12_345] @ examples[rows[0]].T).toarray(), 1e-5)


def test_a_tie_or_a_text_with_no_known_word_is_not_astray():
    for exact_up_to in (0, 9):
        index = ExampleIndex(exact_up_to)
        index.add(["open it", "open it", "shut the door"], ["a", "b", "c"])
        assert index.nearer_another_label(["?"], ["c"]) == [False]
        texts = ["", "open it now", "open it now", "the door", "zebra", "!"]
        assert index.nearer_another_label(texts, list("cabacb")) == [0, 0, 0, 1, 0, 0]
