import numpy as np
import pytest
import tensorflow as tf
from rouge_score.rouge_scorer import RougeScorer

from rbm_tf.rl.rewards import RougeReward
from rbm_tf.rl.rouge import rouge_2, rouge_l
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.sequences import END, UNKNOWN
from rbm_tf.text.tokenizer import to_tensor, tokenize
from tests.tiny import FIRST_COPIED, A, B, sequences


@pytest.mark.parametrize(("name", "function"), [("rouge2", rouge_2), ("rougeL", rouge_l)])
def test_it_equals_rouge_score(name, function):
    rng = np.random.default_rng(0)
    # So few words that bigrams repeat, and lengths from none up.
    candidates, references = (
        [rng.integers(4, 8, rng.integers(width)).tolist() for _ in range(400)] for width in (9, 12)
    )
    scorer = RougeScorer([name])
    expected = [
        scorer.score(*(" ".join(map(str, ids)) for ids in pair))[name].fmeasure
        for pair in zip(references, candidates, strict=True)
    ]
    found = function(sequences(candidates), sequences(references))
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_the_reward_counts_copied_words_and_neither_unk_nor_the_end():
    source, reference = (tokenize(to_tensor([text]), 9) for text in ("rare a", "a rare b unseen"))
    score = RougeReward().prepare(source, reference)
    candidates = [[A, FIRST_COPIED, B, END], [B, UNKNOWN, END], [A, UNKNOWN, END]]
    vocabulary = Vocabulary({"a": "a", "b": "b"})
    found = Candidates(vocabulary, source, tf.zeros([3], tf.int32), sequences(candidates))
    np.testing.assert_allclose(score(found), [0.8, 0, 0], atol=1e-6)
