import numpy as np
import tensorflow as tf

from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.search.beam import Hypotheses
from rbm_tf.serving.selection import EMPTY_INPUT, NO_CANDIDATE, ONLY_COPIES, select
from rbm_tf.text.tokenizer import to_strings, to_tensor, tokenize
from rbm_tf.text.vocabulary import Vocabulary

VOCABULARY = Vocabulary({word: word for word in ["log", "in", "login", "sign", "on", "?", "!"]})


def selected(text, candidates, n, skip_copies=True):
    """Selects from `candidates`, which maps wordings to probabilities."""
    source = tokenize(to_tensor([text]), 9)
    sources = tokenize(to_tensor([text] * len(candidates)), 9)
    ids = VOCABULARY.encode_target(tokenize(to_tensor([*candidates]), 9), sources, 9).ids
    scores = [np.log(p) if p else LOG_ZERO for p in candidates.values()]
    hypotheses = Hypotheses(ids[None], tf.constant([scores], tf.float32))
    return select(VOCABULARY, source, hypotheses, n, skip_copies)


def answers(*arguments):
    found = selected(*arguments)
    texts = to_strings(found.paraphrases[0])
    assert found.count[0] == sum(map(bool, texts))
    return (
        texts,
        np.round(found.scores[0].numpy().tolist(), 2).tolist(),
        to_strings(found.reason)[0],
    )


def test_copies_and_repeats_are_skipped_whatever_their_spacing_or_punctuation():
    candidates = {"log in ?": 0.9, "login !": 0.8, "sign in ?": 0.7, "sign in": 0.6, "log on": 0.5}
    assert answers("Log in?", candidates, 3) == (["Sign in?", "Log on", ""], [0.7, 0.5, 0], "")
    assert answers("Log in?", candidates, 2, False) == (["Log in?", "Login!"], [0.9, 0.8], "")


def test_the_first_that_were_drawn_are_kept_and_then_ordered():
    found = answers("x", {"log on": 0.2, "sign in": 0.4, "sign on": 0.9}, 2)
    assert found == (["sign in", "log on"], [0.4, 0.2], "")


def test_a_paraphrase_that_ran_into_the_length_limit_is_flagged():
    candidates = {"sign in": 0.9, "log on " * 5: 0.5}
    assert [bool(selected("x", candidates, n).truncated) for n in (1, 2)] == [False, True]


def test_an_empty_answer_has_its_reason():
    assert answers("Log in?", {"log in": 0.9}, 1)[2] == ONLY_COPIES
    assert answers("Log in?", {"": 0.9, "?": 0.5, "sign in": 0}, 1)[2] == NO_CANDIDATE
    assert answers(" ", {"sign in": 0.9}, 1)[2] == EMPTY_INPUT
