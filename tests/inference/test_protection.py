"""A scripted generator writes through each kind of codec, and the spans come back."""

import functools

import pytest
import tensorflow as tf

from rbm_tf.config.presets import load_config
from rbm_tf.inference import phrases, reasons
from rbm_tf.inference.checks import with_an_end_mark
from rbm_tf.inference.protection import around_spans
from rbm_tf.inference.request import Request
from rbm_tf.inference.selection import Selection
from rbm_tf.models.model import GeneratorPart, Model
from rbm_tf.search.beam import Hypotheses
from rbm_tf.text.codecs.subwords import SubwordCodec
from rbm_tf.text.codecs.vocabulary import Vocabulary
from rbm_tf.text.subwords.loading import load_tokenizer
from rbm_tf.text.tokenizer import to_strings, to_tensor, tokenize
from tests.tiny_tokenizers import write_tokenizer

LIMIT = 90
WORDS = """the a an is it 's ? . , ( ) - how do can i get buy use my to in of what where far large
    small book hour idea old new one unit no yes thanks thank you"""
TEXT = tf.TensorSpec([1], tf.string)


@functools.cache
def answerer(folder, kind, **settings):
    if kind == "words":
        codec = Vocabulary({word: word for word in WORDS.split()})
    else:
        write_tokenizer(folder / kind, kind)
        codec = SubwordCodec(load_tokenizer(folder / kind), LIMIT)
    config = load_config({"decode": {"checks": kind == "words", "protect": True, **settings}})
    select = Selection(Model(config, GeneratorPart(codec, None)))

    def answer(text, keep, reads, writes):
        def work(request, protected):
            source = tokenize(
                with_an_end_mark(request.text) if kind == "words" else request.text, LIMIT
            )
            written = tf.strings.reduce_join(tf.where(reads == request.text, writes, ""))[None]
            ids = codec.encode_target(tokenize(written, LIMIT), source, LIMIT).ids
            return select(
                request, source, Hypotheses(ids[None], tf.zeros([1, 1])), False, protected
            )

        found = around_spans(work, Request.of(text, keep=keep, min_score=0.0), LIMIT)
        return found.paraphrases[0] + found.reason

    script = tf.TensorSpec([None], tf.string)
    graph = tf.function(answer, [TEXT, TEXT, script, script], autograph=False)
    return lambda text, script, keep="": to_strings(
        graph(*map(to_tensor, ([text], [keep], [*script], [*script.values()])))
    )[0]


@pytest.fixture(params=["words", "bart", "t5"])
def answer(request, tmp_path_factory):
    return answerer(tmp_path_factory.getbasetemp(), request.param)


@pytest.fixture
def in_words(tmp_path_factory):
    return answerer(tmp_path_factory.getbasetemp(), "words")


@pytest.mark.parametrize(
    ("text", "reads", "writes", "shown"),
    [
        ("- get %(n)s {{x}} ", "get zx1 zx2", "buy zx1 zx2", "- buy %(n)s {{x}} "),
        ("get {a} in {b}", "get zx1 in zx2", "in zx2, buy zx1", "in {b}, buy {a}"),
        ("get <b>my book</b>", "get my book", "my book to buy", "<b>my book</b> to buy"),
        (
            "<p>How far is [Oz](to)?</p>",
            "How far is Oz?",
            "Oz is where?",
            "<p>[Oz](to) is where?</p>",
        ),
        ("GET MY {x} BOOK", "get my zx1 book", "buy my zx1 book", "BUY MY {x} BOOK"),
        ("get 東 `é 🙂`", "get 東 zx1", "buy 東 zx1", "buy 東 `é 🙂`"),
    ],
)
def test_spans_come_back_wherever_they_were_moved(answer, text, reads, writes, shown):
    assert answer(text, {reads: writes}) == shown


@pytest.mark.parametrize(
    ("text", "keep", "reads", "loses", "hidden"),
    [
        ("get my *old book*", "", "get my old book", "buy my new book", "get my zx3"),
        ("get my old-book", "", "get my old-book", "buy my new-book", "get my zx3"),
        ("get my old book", "OLD book", "get my old book", "buy my book", "get my zx3"),
        ("get my (old) {x}", "", "get my (old) zx1", "buy my (old zx1", "get my zx3"),
    ],
)
def test_a_span_that_every_candidate_loses_is_hidden_in_a_second_try(
    answer, text, keep, reads, loses, hidden
):
    script = {reads: loses, hidden: hidden.replace("get", "buy")}
    assert answer(text, script, keep) == text.replace("get", "buy")
    assert answer(text, {reads: loses}, keep) in (reasons.SPAN_LOST, reasons.PHRASE_LOST)


def test_markup_stays_on_the_right_one_of_two_like_words(answer):
    script = {"get it in it": "buy it in it", "get it in zx4": "in zx4, buy it"}
    assert answer("get it in *it*", script) == "in *it*, buy it"


def test_a_clause_to_keep_is_never_hidden(in_words):
    script = {"how can i get it": "how do i get it", "how zx2 it": "how do i zx2 it"}
    assert in_words("how can i get it", script, "can i get") == reasons.PHRASE_LOST


@pytest.mark.parametrize(
    ("text", "reads", "writes"),
    [
        ("get %s in %d", "get zx1 in zx2", "in zx2 buy zx1"),
        ("get {} in {}", "get zx1 in zx2", "in zx2 buy zx1"),
        ("get <x> it </y> a", "get zx1 a", "buy zx1 zx1"),
        ("get (a {x} book)", "get (a zx1 book)", "buy (a zx1 book"),
        ("get (a {x} book)", "get (a zx1 book)", "buy ) a zx1 book ("),
        ("get a book", "get a book", "buy (a book"),
    ],
)
def test_what_is_filled_by_position_or_comes_in_pairs_keeps_its_order(answer, text, reads, writes):
    assert answer(text, {reads: writes}) == reasons.SPAN_LOST


@pytest.mark.parametrize(
    ("writes", "agrees"),
    [
        *((words, True) for words in ("an idea", "an hour", "a unit", "a one", "an mp")),
        *((words, False) for words in ("a idea", "a hour", "an unit", "an book")),
    ],
)
def test_articles_agree(in_words, writes, agrees):
    rest = "" if "mp" in writes else " mp"
    shown = in_words("get my mp", {"get my mp": f"buy {writes}{rest}"})
    assert shown == (f"buy {writes}{rest}" if agrees else reasons.WRONG_ARTICLE)


def test_a_placeholder_keeps_the_article_that_it_had(in_words):
    assert in_words("get an {x}", {"get an zx1": "buy an zx1"}) == "buy an {x}"
    assert in_words("get an {x}", {"get an zx1": "buy a zx1"}) == reasons.WRONG_ARTICLE


@pytest.mark.parametrize(
    ("text", "writes", "reason"),
    [
        ("Oslo.", "it is oslo", reasons.NAME_ALONE),
        ("Not really.", "not you", reasons.NOTHING_TO_REWORD),
        ("No!", "no one", reasons.NOTHING_TO_REWORD),
        ("No, thanks!", "no one", reasons.REPLY_CHANGED),
        ("No, thanks!", "yes, thank you", reasons.REPLY_CHANGED),
        ("No, thanks!", "no you", reasons.REPLY_CHANGED),
        ("где мой iPhone и его чехол", "a где", reasons.OTHER_LANGUAGE),
        ("我的订单在哪里", "a 我的订单在哪里", reasons.OTHER_LANGUAGE),
        ("old-book", "an old-book", reasons.NOTHING_TO_REWORD),
        ("wo ist der Zug", "where ist der zug", reasons.OTHER_LANGUAGE),
        ("it's a book", "it is a book", reasons.ONLY_COPIES),
    ],
)
def test_what_is_left_alone(in_words, text, writes, reason):
    assert in_words(text, {text: writes}) == reason


def test_a_polite_reply_may_change_its_courtesy(in_words):
    assert in_words("no thanks", {"no thanks": "no, thank you"}) == "no, thank you"


@pytest.mark.parametrize(
    ("text", "writes"),
    [("Large", "Far"), ("Thanks", "Thanks to you"), ("Unit 911", "The unit 911")],
)
def test_what_is_no_lone_name(in_words, text, writes):
    assert in_words(text, {text: writes}) == writes


def test_a_name_in_capitals_is_alone_too(in_words):
    assert in_words("OSLO", {"oslo": "it is oslo"}) == reasons.NAME_ALONE


def test_a_placeholder_hides_neither_a_reply_nor_another_script(in_words):
    assert in_words("no thanks {x}", {"no thanks zx1": "no one zx1"}) == reasons.REPLY_CHANGED
    assert in_words("{x} 已被删除", {"zx1 已被删除": "a zx1 已被删除"}) == reasons.OTHER_LANGUAGE


def test_a_few_words_of_another_script_are_no_other_language(in_words):
    assert in_words("get 東京 大阪", {"get 東京 大阪": "buy 東京 大阪"}) == "buy 東京 大阪"
    assert in_words("北京大学 book", {"北京大学 book": "book of 北京大学"}) == "book of 北京大学"


def test_a_pretrained_generator_refuses_other_languages_only_if_told(tmp_path_factory):
    free, told = (
        answerer(tmp_path_factory.mktemp("x"), "bart", english_only=x) for x in (False, True)
    )
    script = {"wo ist der zug": "wo steht der zug"}
    assert free("wo ist der zug", script) == "wo steht der zug"
    assert told("wo ist der zug", script) == reasons.OTHER_LANGUAGE


def test_only_a_vocabulary_of_english_refuses_other_languages():
    assert Vocabulary({"the": "the"}).is_english
    assert not Vocabulary({"der": "der", "the": "the"}).is_english


def test_a_phrase_to_keep_is_looked_for_in_the_finished_text():
    sources = to_tensor(["at 4 pm today", "a b a b", "c"])
    outputs = tf.constant([["today at 4 pm", "by 4 PM  today"], ["a b", "a b, a b"], ["d", ""]])
    holds = phrases.kept(to_tensor(["4 pm today\nabsent", "a b", ""]), sources, outputs)
    assert holds.numpy().tolist() == [[False, True], [False, True], [True, True]]
