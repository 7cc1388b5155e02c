import functools

import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.inference import checks, reasons, selection
from rbm_tf.inference.paraphraser import Paraphraser
from rbm_tf.inference.request import REQUEST_SPEC, Request
from rbm_tf.models.architectures import new_generator
from rbm_tf.ops.log_space import LOG_ZERO
from rbm_tf.search.beam import Hypotheses
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.tokenizer import to_strings, to_tensor, tokenize
from tests.tiny import enumerable_model

WORDS = """log in login sign on ? ! . , - $ how do can i pay send the my to a card it is not don't
    never work does fail 5 50 two please u.s. live reside apple use with from tell me and covid
    twice times"""
VOCABULARY = Vocabulary({word: word for word in WORDS.split()})
LIMIT = 12


@functools.cache
def selector(**settings):
    model = enumerable_model({"decode": settings})
    model.generator = new_generator(model.config, VOCABULARY)
    select = selection.Selection(model)

    def of_texts(request, candidates, scores, in_order):
        sources = tokenize(tf.repeat(request.text, tf.size(candidates)), LIMIT)
        ids = VOCABULARY.encode_target(tokenize(candidates, LIMIT), sources, LIMIT).ids
        hypotheses = Hypotheses(ids[None], scores[None])
        return select(request, tokenize(request.text, LIMIT), hypotheses, in_order)

    inputs = [REQUEST_SPEC, REQUEST_SPEC.text, REQUEST_SPEC.novelty]
    return model, {
        flag: tf.function(functools.partial(of_texts, in_order=flag), inputs, autograph=False)
        for flag in (False, True)
    }


def selected(
    text, candidates, n=1, in_order=False, keep="", min_score=0.0, novelty=0.0, **settings
):
    """Selects from `candidates`, which maps wordings to probabilities."""
    request = Request.of(to_tensor([text]), n=n, keep=keep, min_score=min_score, novelty=novelty)
    scores = tf.constant([np.log(p) if p else LOG_ZERO for p in candidates.values()], tf.float32)
    return selector(**settings)[1][in_order](request, to_tensor([*candidates]), scores)


def answers(*arguments, **options):
    found = selected(*arguments, **options)
    texts = to_strings(found.paraphrases[0])
    assert found.count[0] == sum(map(bool, texts))
    scores = np.round(found.scores[0].numpy().tolist(), 2).tolist()
    return texts, scores, to_strings(found.reason)[0]


def checked(text, candidate, **options):
    """The candidate as it is shown, or why it is not."""
    [shown], _, reason = answers(text, {candidate: 0.5}, checks=True, **options)
    return shown or reason


def test_copies_and_repeats_are_skipped_whatever_their_spacing_or_punctuation():
    candidates = {"log in ?": 0.9, "login !": 0.8, "sign in ?": 0.7, "sign in": 0.6, "log on": 0.5}
    assert answers("Log in?", candidates, 3) == (["Sign in?", "Log on", ""], [0.7, 0.5, 0], "")
    found = answers("Log in?", candidates, 2, skip_copies=False)
    assert found == (["Log in?", "Login!"], [0.9, 0.8], "")


def test_the_best_are_kept_or_the_first_that_were_drawn():
    candidates = {"log on": 0.2, "sign in": 0.4, "sign on": 0.9}
    assert answers("x", candidates, 2) == (["sign on", "sign in"], [0.9, 0.4], "")
    assert answers("x", candidates, 2, in_order=True) == (["sign in", "log on"], [0.4, 0.2], "")


def test_a_paraphrase_that_ran_into_the_length_limit_is_flagged():
    candidates = {"sign in": 0.9, "log on " * LIMIT: 0.5}
    assert [bool(selected("x", candidates, n).truncated) for n in (1, 2)] == [False, True]


def test_an_empty_answer_has_its_reason():
    assert answers("Log in?", {"log in": 0.9})[2] == reasons.ONLY_COPIES
    assert answers("Log in?", {"": 0.9, "?": 0.5, "sign in": 0})[2] == reasons.NO_CANDIDATE
    assert answers(" ", {"sign in": 0.9})[2] == reasons.EMPTY_INPUT
    assert answers("Log in?", {"sign in": 0.4}, min_score=0.5)[2] == reasons.SCORE_TOO_LOW
    assert checked("log in " * LIMIT, "sign in") == reasons.TOO_LONG


def test_the_score_mixes_the_evaluators_with_the_generators():
    model, _ = selector(evaluator_weight=0.25)
    [judged] = Paraphraser(model, "reference").score(["log in"], ["sign in"])
    found = selected("log in", {"log in": 0.9, "sign in": 0.4}, evaluator_weight=0.25)
    assert float(found.scores[0, 0]) == pytest.approx(judged**0.25 * 0.4**0.75, abs=1e-5)


def test_a_paraphrase_that_changes_less_than_was_asked_loses_score():
    # Two of the first's five word pairs are new, and all of the second's.
    candidates = {"how can i pay": 0.8, "tell me to send it": 0.7}
    ask = functools.partial(answers, "how do i pay", candidates, 2, change_weight=0.5)
    assert ask(novelty=0.8)[:2] == (["tell me to send it", "how can i pay"], [0.7, 0.6])
    assert ask(novelty=0.4)[1] == ask(novelty=0.0)[1] == [0.8, 0.7]
    assert ask(novelty=0.8, min_score=0.65)[0] == ["tell me to send it", ""]


@pytest.mark.parametrize(
    ("candidate", "keep", "shown"),
    [
        ("can i use apple pay ?", "apple pay", "Can I use Apple Pay?"),
        ("can i use apple pay ?", "", "Can I use apple Pay?"),
        ("can i pay with apple ?", "absent\nAPPLE  PAY", reasons.PHRASE_LOST),
        ("can i use apple ?", "apple pay", reasons.PHRASE_LOST),
        ("can i use apple ?", "apple\nple pay\npay apple", "Can I use Apple?"),
    ],
)
def test_a_phrase_is_kept_whole_and_as_typed(candidate, keep, shown):
    [text], _, reason = answers("Apple Pay, can I?", {candidate: 0.5}, keep=keep)
    assert (text or reason) == shown


def test_twice_may_be_spelled_out_but_no_other_number_invented():
    assert checked("I pay twice.", "i pay two times .") == "I pay two times."
    assert checked("I pay twice.", "i pay two .") == reasons.FAILED_CHECKS
    assert checked("I pay it.", "i pay two times .") == reasons.FAILED_CHECKS


def test_a_kept_word_is_not_mistaken_for_its_twin():
    found = answers("I pay with Pay Pal", {"i use pay pal": 0.5}, keep="pay pal")
    assert found[0] == ["I use Pay Pal"]


def test_a_phrase_is_kept_as_often_as_it_came():
    assert checked("my card to my card", "my card to it", keep="my card") == reasons.PHRASE_LOST


@pytest.mark.parametrize(
    ("text", "candidate", "shown"),
    [
        ("How do I pay $1,000?!", "how can i send $ 1,000 ?", "How can I send $1,000?!"),
        ("how do i pay", "how can i pay ?", "how can i pay"),
        ("how do i pay ?", "how can i pay", "how can i pay ?"),
        ("I live in the U.S.", "i reside in the u.s. ?", "I reside in the U.S."),
        ("I live in the U.S.", "in the u.s. i reside", "In the U.S. i reside."),
        ("Never use it!", "do not use it ?", "Do not use it!"),
        ("In the U.S. I live.", "i reside in the u.s.", "I reside in the U.S."),
        ("Pay {Amount} to 東京 🙂", "send {amount} to 東 京 🙂 ?", "Send {Amount} to 東京 🙂"),
        ("It does not work.", "it don't work .", "It don't work."),
        ("Pay Zoë, pay Bo", "pay zoë and pay bo", "Pay Zoë and pay Bo"),
        ("it is a a card", "it is my a a card", "it is my a a card"),
        ("Tell me how to pay?", "how do i pay ?", "How do i pay?"),
    ],
)
def test_what_passes_the_checks_ends_as_the_input_does(text, candidate, shown):
    assert checked(text, candidate) == shown


@pytest.mark.parametrize(
    ("text", "candidate"),
    [
        ("pay 5 to me", "send it to me"),
        ("pay 5 to me", "send 50 to me"),
        ("pay 5 to me", "send 5 and 5 to me"),
        ("pay me", "send me two"),
        ("pay $5 to me", "send 5 $ to me"),
        ("it is covid-19", "it is my covid 19"),
        ("pay {amount}", "send it"),
        ("pay Zanzibar", "send it"),
        ("pay 東京", "send 京 東"),
        ("pay me", "send zebra"),
        ("it does not work", "it does fail to work"),
        ("it does work", "it does never work"),
        ("pay me", "pay pay me please"),
        ("pay my card", "pay my card and my card"),
        ("pay my card", "pay it . send a card ."),
        ("I pay with my card.", "can i pay with my card ?"),
        ("Do not use my card.", "can i not use my card ?"),
        ("I pay with my card.", "please can i pay with my card"),
        ("Can I pay with my card?", "i pay with my card ?"),
        ("pay from it to me", "pay from me , to it"),
        ("5", "5 please"),
        ("pay me", "how do can i pay send the my to a card it is"),
    ],
)
def test_what_fails_the_checks(text, candidate):
    assert checked(text, candidate) == reasons.FAILED_CHECKS
    assert answers(text, {candidate: 0.5})[2] == ""


def test_the_generator_reads_an_end_mark_where_none_was_typed():
    ended = ["how so?", "Pay 5.", "do not pay.", "However.", 'Say "hi."', "Why ?", "", " 5 "]
    typed = ["how so", "Pay 5", "do not pay", "However", *ended[4:]]
    assert to_strings(checks.with_an_end_mark(to_tensor(typed))) == ended
