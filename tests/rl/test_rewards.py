import numpy as np
import pytest
import tensorflow as tf

from rbm_tf import Paraphraser, RbmError
from rbm_tf.rl.rewards import ConstantReward, EvaluatorReward, FunctionReward, NovelReward
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.sequences import END
from rbm_tf.text.tokenizer import to_tensor, tokenize
from tests.tiny import A, B, enumerable_model, sequences

VOCABULARY = Vocabulary({"a": "a", "b": "b"})
SOURCES = ["A rare Zebra", "okapi b"]
SENTENCES = [1, 0, 0]
CANDIDATES = [[6, A, END], [8, 7, B], [B, END]]
TEXTS = ["okapi a", "Zebra rare b", "B"]


def rewards_from(reward):
    source = tokenize(to_tensor(SOURCES), 6)
    score = reward.prepare(source, tokenize(to_tensor(["Ref", ""]), 6))
    return score(Candidates(VOCABULARY, source, tf.constant(SENTENCES), sequences(CANDIDATES)))


def test_copied_words_reach_the_evaluator_as_themselves():
    model = enumerable_model()
    rewards = rewards_from(EvaluatorReward(model.evaluator))
    from_text = Paraphraser(model, "reference").score([SOURCES[i] for i in SENTENCES], TEXTS)
    np.testing.assert_allclose(rewards, from_text, atol=1e-6)
    assert len(set(from_text)) == 3


def test_a_copy_earns_nothing_and_enough_novelty_earns_all():
    reward = NovelReward(ConstantReward(), enough=0.8)
    source = tokenize(to_tensor(["a x b"]), 6)
    outputs = sequences([[A, 7, B, END], [A, 7, A, END], [B, 7, A, END]])
    candidates = Candidates(VOCABULARY, source, tf.zeros([3], tf.int32), outputs)
    found = reward.prepare(source, source)(candidates)
    np.testing.assert_allclose(found, [0, 0.5 * 0.5 / 0.8, 0.5])
    negative = FunctionReward(lambda _, texts: [-1] * len(texts))
    score = NovelReward(negative, enough=0.8).prepare(source, source)
    np.testing.assert_allclose(score(candidates), [-2, -1.375, -1])


def test_a_users_function_sees_natural_text():
    calls = []

    def length(sources, candidates, references):
        calls.append((sources, candidates, references))
        return [len(candidate) for candidate in candidates]

    rewards = rewards_from(FunctionReward(length))
    assert calls == [([SOURCES[i] for i in SENTENCES], TEXTS, ["", "Ref", "Ref"])]
    assert rewards.numpy().tolist() == [7, 12, 1]


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda sources, candidates: 1 / 0, "ZeroDivisionError"),
        (lambda sources, candidates: 0.5, "list of 3 numbers"),
        (lambda sources, candidates: [1, float("inf"), 2], "not a finite number"),
        (lambda sources, candidates: candidates, "could not convert"),
        (lambda candidate: 1, "TypeError"),
    ],
)
def test_a_failing_function_is_named_with_the_cause(function, cause):
    reward = FunctionReward(function)
    with pytest.raises(RbmError, match=f"<lambda> failed: .*{cause}"), reward:
        tf.function(lambda: rewards_from(reward))()
