import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.tokenizer import to_strings, to_tensor, tokenize

WORDS = "how what is can do I India the mean does it cost know you tell me ? , . 's ( ) $ -"
VOCABULARY = Vocabulary({word.lower(): word for word in WORDS.split()})


@tf.function(input_signature=[tf.TensorSpec([1], tf.string)] * 2, autograph=False)
def _rewrite(source_text, output_words):
    source, output = tokenize(source_text, 99), tokenize(output_words, 99)
    return Candidates(
        VOCABULARY, source, tf.constant([0]), VOCABULARY.encode_target(output, source, 99)
    ).texts


def rewrite(source, output):
    return to_strings(_rewrite(to_tensor([source]), to_tensor([output])))[0]


@pytest.mark.parametrize(
    ("source", "output", "text"),
    [
        ("How do I see NASA?", "can i see nasa ?", "Can I see NASA?"),
        ("how do i see nasa?", "can i see india ?", "can i see india?"),
        ("how do i go ?", "can i go , do you know ?", "can i go, do you know ?"),
        ("How is Bo?", "tell me how bo is .", "Tell me how Bo is."),
        ("Zed is here", "is zed here ?", "Is Zed here?"),
        ("Is iPhone OK?", "iphone is ok .", "iPhone is OK."),
        ("Is it $1,000?", "does it cost $ 1,000 ?", "Does it cost $1,000?"),
        ('Define "C++" now', 'what does " c++ " mean ?', 'What does "C++" mean?'),
        ("What is it", "what 's it ( the cost ) ?", "What's it (the cost)?"),
        ("Is it. OK", "it is . tell me", "It is. Tell me"),
        ("你好吗", "好 你 吗", "好你吗"),
        ("What is it", "what is zebra", "What is [UNK]"),
    ],
)
def test_output_follows_the_source(source, output, text):
    assert rewrite(source, output) == text


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text("aAbI zZ.?'\"(1,$-é你👍{}@", max_size=40))
def test_a_copy_comes_back_as_typed(text):
    assert rewrite(text, text) == " ".join(text.split())
