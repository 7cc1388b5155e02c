import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from rbm_tf.inference.lines import by_sentence
from rbm_tf.inference.request import Answers, Request
from rbm_tf.text.sentences import split_sentences
from rbm_tf.text.tokenizer import to_strings, to_tensor

KNOWN = {"One.": {"1a.": 0.9, "1b.": 0.8}, "Two?": {"2a?": 0.85}, "Yahoo! Mail": {"Ym": 0.5}}


def scripted(request):
    texts = to_strings(request.text)
    found = [[*KNOWN.get(text, {}).items(), *[("", 0.0)] * 3][:3] for text in texts]
    return Answers(
        tf.constant([[text for text, _ in row] for row in found]),
        tf.constant([[score for _, score in row] for row in found]),
        tf.constant([len(KNOWN.get(text, {})) for text in texts]),
        tf.constant(["" if text in KNOWN else f"no {text}" for text in texts]),
        tf.constant([text == "Long." for text in texts]),
    )


def test_sentences_are_rejoined_as_they_were_spaced_and_none_is_lost():
    texts = ["One.  Long.\nTwo?", "Three. Four.", "", "Yahoo! Mail", "Yahoo! Mail"]
    keep = ["One.\nTwo?", "", "", "Yahoo! Mail", ""]
    found = by_sentence(scripted, Request.of(to_tensor(texts), n=3, keep=keep))
    assert to_strings(found.paraphrases[0]) == ["1a.  Long.\n2a?", "1b.  Long.\n2a?", ""]
    assert found.scores[0].numpy() == pytest.approx([0.85, 0.8, 0])
    assert found.count.numpy().tolist() == [2, 0, 0, 1, 0]
    assert to_strings(found.reason) == ["", "no Three.", "no ", "", "no Yahoo!"]
    assert found.truncated.numpy().tolist() == [True, False, False, False, False]


def test_with_markup_a_line_keeps_its_indentation():
    found = by_sentence(scripted, Request.of(to_tensor(["  One. \n"]), n=3), markup=True)
    assert to_strings(found.paraphrases[0]) == ["  1a. \n", "  1b. \n", ""]


def split(text, markup=False):
    return to_strings(split_sentences(to_tensor([text]), tf.constant([True]), markup).values)


@pytest.mark.parametrize(
    "marked",
    [
        'Run `a. B` or <a title="Go. Now">this</a>.| Or [it. Too](x)',
        "<p>One.</p>|<p>Two</p>| Three<br>|Four",
        "**One.**| Two {n, select, a {Hi. You} other {No}}",
        "> 1. One|\n> 2. Two",
    ],
)
def test_where_sentences_end_in_markup(marked):
    assert split(marked.replace("|", ""), markup=True) == marked.split("|")


@pytest.mark.parametrize(
    "marked",
    [
        "i lost it.| what now?!| help",
        "Dr. J. Roe of the U.S. paid 3.11, e.g. at No. 5 vs. us.| I said no.| Go",
        'Is "why me?" rude?| He said "go."| Then... nothing',
        "1. See a.example/x?y=1 now",
        "Are Rs. 500 on Mt. Everest? or Corp. stock?| What does ? mean",
        "first line|\nSecond\nline.|\r\n\r\nthird",
        "你好。|你好吗？！|好",
    ],
)
def test_where_sentences_end(marked):
    assert split(marked.replace("|", "")) == marked.split("|")


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text('aB1 .?!"\n。', max_size=30))
def test_splitting_loses_nothing_and_makes_no_blank_sentence(text):
    assert "".join(split(text)) == text.strip()
    assert all(piece.strip() for piece in split(text)) or not text.strip()
