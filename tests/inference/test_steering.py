import pytest
import tensorflow as tf

from rbm_tf.inference import reasons
from rbm_tf.inference.options import Options
from rbm_tf.inference.request import Answers
from rbm_tf.inference.steering import Steering
from rbm_tf.text.codecs.subwords import SubwordCodec
from rbm_tf.text.subwords.loading import load_tokenizer
from rbm_tf.text.tokenizer import split_words, to_strings, to_tensor, tokenize
from tests.tiny_tokenizers import write_tokenizer

QUESTION = "How far is Oslo from Lima?"


def words_of(found):
    return [words for words, _ in split_words([item.text for item in found])]


def test_a_search_goes_around_a_word_that_all_its_best_answers_had(exact):
    usual = words_of(exact.paraphrase([QUESTION])[0])
    word = min(set.intersection(*map(set, usual)) - {"?"})
    steered = words_of(exact.paraphrase([QUESTION], avoid=[word.upper()])[0])
    assert len(steered) == 3 and not any(word in words for words in steered)


@pytest.mark.parametrize(("length", "sign"), [("shorter", -1), ("longer", 1)])
def test_every_answer_has_the_length_asked_for(paraphraser, length, sign):
    texts = ["What is the distance between Oslo and Lima?" if sign < 0 else "Who founded Acme?"]
    found = words_of(paraphraser.paraphrase(texts, length=length, beam_size=16)[0])
    counts = [sum(map(str.isalpha, words)) for words in found]
    assert counts and all(sign * (count - len(texts[0].split())) > 0 for count in counts)


def test_a_word_of_several_pieces_loses_only_its_last(tmp_path):
    write_tokenizer(tmp_path, "bart")
    codec = SubwordCodec(load_tokenizer(tmp_path), 40)
    source = tokenize(to_tensor(["is it qzx"]), 40)
    bans = Steering.of(Options(avoid=["qzx"])).bans(codec, source)
    *_, before, last = codec.encode_source(source).ids[0].numpy()
    forbidden = [bans.forbid(tf.constant([x]), tf.constant([[last]]), 1) for x in (before, last)]
    assert list(map(bool, forbidden)) == [True, False]


def test_finished_texts_with_a_phrase_to_avoid_are_taken_out():
    texts = tf.constant([["Log  IN now", "login", "log on in"], ["so log in.", "", ""]])
    scores = tf.constant([[0.75, 0.5, 0.25], [0.5, 0, 0]])
    answers = Answers(texts, scores, tf.constant([3, 1]), tf.constant(["", ""]), tf.zeros(2, bool))
    passes = Steering.of(Options(avoid=["log in", " "])).avoided_in(texts, "words")
    left = answers.only(passes, reasons.WORD_TO_AVOID)
    assert to_strings(left.paraphrases[0]) == ["login", "log on in", ""]
    assert left.scores.numpy().tolist() == [[0.5, 0.25, 0], [0, 0, 0]]
    assert (left.count.numpy().tolist(), to_strings(left.reason)) == (
        [2, 0],
        ["", reasons.WORD_TO_AVOID],
    )
