import pytest
import tensorflow as tf

from rbm_tf.text.tokenizer import join_words, to_strings, to_tensor, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("How far is Earth from the Sun?", "how far is earth from the sun ?"),
        ("What’s up? I don’t know.", "what 's up ? i don't know ."),
        ("The U.S. paid $1,000.50 at 10:30", "the u.s. paid $ 1,000.50 at 10:30"),
        ("C++, C# or Python 3.11?", "c++ , c# or python 3.11 ?"),
        ("See https://a.example/x?y=1.", "see https://a.example/x?y=1 ."),
        ("Mail jo.b+c@mail.example.org!", "mail jo.b+c@mail.example.org !"),
        ("Fly to {city} on [DATE]", "fly to {city} on [date]"),
        ("{{Größe}} [first name] [a b c d]", "{{größe}} [first_name] [ a b c d ]"),
        ("Cafe\u0301 ÜBER Москва", "café über москва"),
        ("我爱AI", "我 爱 ai"),
        ("hi👍🏽👨‍👩‍👧🇳🇴", "hi 👍🏽 👨‍👩‍👧 🇳🇴"),
        ("a\u00a0b\tc\nd\x00e", "a b c d e"),
        ("<unk> </s>", "< unk > < / s >"),
        ("  ", ""),
    ],
)
def test_tokens(text, tokens):
    assert join_words([text]) == [tokens]


def test_a_batch_records_spelling_spacing_and_cuts():
    tokens = tokenize(to_tensor(["Hi, Bo", "", "a b c d"]), max_length=3)
    assert to_strings(tokens.typed[0]) == ["Hi", ",", "Bo"]
    assert tokens.spaced[0].numpy().tolist() == [False, False, True]
    assert tokens.lengths.numpy().tolist() == [3, 0, 3]
    assert tokens.truncated.numpy().tolist() == [False, False, True]


def test_a_batch_of_nothing_still_has_a_column():
    assert tokenize(to_tensor(["", " "]), 5).words.shape == (2, 1)


def test_bad_bytes_are_replaced_and_spare_the_rest():
    tokens = tokenize(tf.constant([b"caf\xe9 ok", b"fine"]), 5)
    assert to_strings(tokens.words[0]) == ["caf", "\ufffd", "ok"]
    assert join_words(["a \ud800 b"])[0].endswith("\ufffd b")
