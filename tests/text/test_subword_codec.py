"""Nothing is lost on the way through a subword generator, whatever its tokenizer lacks."""

import functools
import types

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from rbm_tf.config.presets import load_config
from rbm_tf.inference import reasons, selection
from rbm_tf.inference.request import Request
from rbm_tf.models.model import GeneratorPart, Model
from rbm_tf.search.beam import Hypotheses
from rbm_tf.text.codecs.codec import Candidates
from rbm_tf.text.codecs.subwords import SubwordCodec
from rbm_tf.text.sequences import END
from rbm_tf.text.subwords.loading import load_tokenizer
from rbm_tf.text.tokenizer import to_strings, to_tensor, tokenize
from tests.tiny_tokenizers import write_tokenizer

LIMIT = 120
TEXT = tf.TensorSpec([1], tf.string)


@functools.cache
def made(folder, kind):
    write_tokenizer(folder / kind, kind)
    codec = SubwordCodec(load_tokenizer(folder / kind), LIMIT)
    config = load_config({"decode": {"checks": True}})
    select = selection.Selection(Model(config, GeneratorPart(codec, None)))

    def written(source, target):
        source = tokenize(source, LIMIT)
        return source, codec.encode_target(tokenize(target, LIMIT), source, LIMIT)

    def rewrite(source, target):
        source, ids = written(source, target)
        return Candidates(codec, source, tf.constant([0]), ids).texts

    def answer(text, target, keep):
        source, (ids, _) = written(text, target)
        request = Request.of(text, keep=keep, min_score=0.0)
        found = select(request, source, Hypotheses(ids[None], tf.zeros([1, 1])), False)
        return found.paraphrases[0] + found.reason

    def on_strings(function, count):
        graph = tf.function(function, [TEXT] * count, autograph=False)
        return lambda *texts: to_strings(graph(*(to_tensor([text]) for text in texts)))[0]

    return types.SimpleNamespace(
        codec=codec, rewrite=on_strings(rewrite, 2), answer=on_strings(answer, 3)
    )


@pytest.fixture(scope="module", params=["bart", "t5"])
def each(request, tmp_path_factory):
    return made(tmp_path_factory.getbasetemp(), request.param)


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    return made(tmp_path_factory.getbasetemp(), "t5")


def tokens(*texts):
    return tokenize(to_tensor(texts), LIMIT)


def as_read(codec, text):
    ids = codec.encode_source(tokens(text)).ids
    return to_strings(codec.tokenizer.decode(tf.RaggedTensor.from_tensor(ids - END - 1)))[0]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    text=st.lists(st.sampled_from([*"aAb Z.?'(1,$é你👍{}ñ½ ", "ZX1", "zx2", "</s>"]), max_size=14)
)
def test_a_copy_comes_back_as_typed(each, text):
    text = "".join(text)
    assert each.rewrite(text, text) == " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Send {first name} a jalapeño.", "Send ZX1 a ZX2."),
        ("Is 東京 タワー open?", "Is ZX1 open?"),
        ("great👍🏽thanks (½)", "great ZX1 thanks (ZX2)"),
        ("My ZX10 or a zx2", "My ZX1 or a ZX2"),
    ],
)
def test_what_has_no_piece_is_read_as_a_stand_in(t5, text, read):
    assert as_read(t5.codec, text) == read


def test_spans_may_change_places_and_an_invented_one_spoils_the_output(t5):
    assert t5.rewrite("Is {a} near 東京 now?", "Is 東京 near {a}?") == "Is 東京 near {a}?"
    assert t5.rewrite("Is {a} near?", "Is ZX2 near {a}?") == ""
    assert t5.rewrite("Is it near?", "Is it ZX999?") == ""


@pytest.mark.parametrize(
    ("text", "written", "keep", "shown"),
    [
        ("Is it iPhone?", "Is the IPHONE it?", "", "Is the iPhone it?"),
        ("is it", "Is It Like That?", "", "is it like that"),
        ("Apple Pay, is it?", "Is there apple pay?", "apple pay", "Is there Apple Pay?"),
        ("Apple Pay, is it?", "Is there Pay by Apple?", "apple pay", reasons.PHRASE_LOST),
        ("Is {x} $1,000 🙂", "Does {x} cost $1,000 🙂?", "", "Does {x} cost $1,000 🙂"),
        ("Is it $1,000?", "Does it cost $100?", "", reasons.FAILED_CHECKS),
        ("Is it in Ñandú?", "Is it near?", "", reasons.FAILED_CHECKS),
        ("Who is Zorblat?", "What is Zorbat?", "", reasons.FAILED_CHECKS),
        ("Who is it?", "who is it !", "", reasons.ONLY_COPIES),
        ("q" * 2 * LIMIT, "Who is it?", "", reasons.TOO_LONG),
    ],
)
def test_case_phrases_and_literals_come_through_or_the_row_says_why(
    each, text, written, keep, shown
):
    assert each.answer(text, written, keep) == shown


def test_only_the_first_piece_of_a_word_opens_one(each):
    source = each.codec.encode_source(tokens("the qzx is", "is"))
    [opens, _] = each.codec.opens_word(source).numpy()
    assert opens[1:].sum() == 2 < source.lengths[0] - 1
    assert not np.any(each.codec.opens_word(source)[~source.mask])


def test_a_prefix_is_read_first_and_is_no_part_of_the_limit(t5):
    codec = SubwordCodec(t5.codec.tokenizer, 3, prefix="paraphrase:")
    assert as_read(codec, "is the is") == "paraphrase: is the is"
    assert codec.truncates(tokens("is the is", "is the qzx")).numpy().tolist() == [False, True]


def test_byte_level_bpe_reads_curly_quotes_as_they_are(tmp_path_factory):
    codec = made(tmp_path_factory.getbasetemp(), "bart").codec
    assert as_read(codec, "I don’t say “東京”…") == "I don’t say “ZX1”…"
