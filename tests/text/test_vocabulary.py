import tensorflow as tf

from rbm_tf.text.codecs.hashed_vocabulary import HashedVocabulary
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.sequences import END, UNKNOWN
from rbm_tf.text.tokenizer import to_strings, to_tensor, tokenize
from tests.tiny import A, B, as_tuples, sequences

VOCABULARY = Vocabulary({"a": "a", "b": "b"})


def tokens(*texts):
    return tokenize(to_tensor(texts), 10)


def test_it_keeps_the_commonest_words_with_their_mid_sentence_spelling():
    sentences = ["How do I go", "How do I stay", "See how I do"]
    vocabulary = Vocabulary.from_sentences(sentences, size=7)
    assert vocabulary.spellings == {"do": "do", "how": "how", "i": "I"}
    assert len(vocabulary) == 7


def test_unknown_source_words_get_ids_by_first_position():
    source = VOCABULARY.encode_source(tokens("x a y x", "y", ""))
    assert as_tuples(source) == [(6, A, 8, 6), (6,), (6,)]


def test_a_target_word_is_unknown_only_if_its_own_source_lacks_it():
    target = VOCABULARY.encode_target(tokens("y b z", "x"), tokens("x y", "z"), max_length=9)
    assert as_tuples(target) == [(7, B, UNKNOWN, END), (UNKNOWN, END)]


def test_a_target_that_fills_the_length_has_no_end():
    target = VOCABULARY.encode_target(tokens("a b a", "a b", "a"), tokens("", "", ""), max_length=2)
    assert as_tuples(target) == [(A, B), (A, B), (A, END)]
    assert target.word_counts.numpy().tolist() == [2, 2, 1]


def test_decoding_takes_copied_words_from_each_rows_source():
    words = VOCABULARY.decode(
        sequences([[6, B], [7, A]]), tokens("x y", "z"), tf.constant([1, 0])
    ).words
    assert [to_strings(row) for row in words] == [["z", "b"], ["y", "a"]]


def test_the_evaluators_unknown_words_hash_to_the_same_ids_in_every_version():
    text = tokens("")._replace(words=tf.constant([["b", "Hello", "TensorFlow", "2.x"]]))
    [ids] = HashedVocabulary(["a", "b"], 3).encode(text).ids
    # The buckets 0, 2 and 2 are the example in the documentation of to_hash_bucket_fast.
    assert ids.numpy().tolist() == [1, 2, 4, 4]
