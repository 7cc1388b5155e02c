import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.rl.advantages import LeaveOneOut
from rbm_tf.rl.rewards import ConstantReward, NoCopyReward
from rbm_tf.search.rollouts import Episodes
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.tokenizer import to_tensor, tokenize
from tests.tiny import A, sequences

LONG = "one two three four five six seven eight nine ten eleven twelve"


def test_each_sample_is_set_against_the_others_of_its_own_source():
    actions = sequences([[A], [A, A], [A], [A], [A], [A, A]])
    episodes = Episodes(actions, tf.constant([1.0, 0, 0.5, 7, 7, 7]), None)
    values, _ = LeaveOneOut(3)(episodes, 0)
    np.testing.assert_allclose(values, [[0.75, 0], [-0.75, -0.75], *[[0, 0]] * 4])


@pytest.mark.parametrize(
    ("source", "output", "earns"),
    [
        ("How is it?", "How is it?", False),
        ("How is it?", "how, is IT", False),
        ("Hello!", "hello", False),
        ("Hello!", "", False),
        ("Log in now", "Login now", False),
        ("It's late and I can't go.", "It is late and I cannot go.", False),
        (LONG, LONG + " please", False),
        (LONG, LONG.replace("six", "half"), True),
        ("Hello!", "Hi!", True),
        ("How is it?", "How is that?", True),
    ],
)
def test_a_copy_or_a_near_copy_earns_nothing(source, output, earns):
    vocabulary = Vocabulary.from_sentences([output], 99)
    source, output = (tokenize(to_tensor([text]), 20) for text in (source, output))
    found = Candidates(
        vocabulary, source, tf.constant([0]), vocabulary.encode_target(output, source, 20)
    )
    assert NoCopyReward(ConstantReward(), 0.1).prepare(source, source)(found) == 0.5 * earns
