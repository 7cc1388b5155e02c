import pytest
import tensorflow as tf
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rbm_tf.text.spans import frames, protected
from rbm_tf.text.tokenizer import count_tokens, to_strings, to_tensor

WIDTH = 60
TEXTS = [tf.TensorSpec([1], tf.string)]
# As graphs, which compile their patterns once.
protect = tf.function(lambda texts: protected.protect(texts, WIDTH), TEXTS, autograph=False)
unframe = tf.function(frames.unframe, TEXTS, autograph=False)
lengths_of = tf.function(count_tokens, TEXTS, autograph=False)


def read(text):
    """What the generator reads, and the spans in it as they were typed."""
    found = protect(to_tensor([text]))
    typed, lengths = to_strings(found.typed[0]), found.spans[0].numpy()
    spans = [" ".join(typed[at : at + length]) for at, length in enumerate(lengths) if length]
    return to_strings(found.texts)[0], spans


@pytest.mark.parametrize(
    "span",
    [
        *["%(count)d", "%1$s", "%s", "%.2f", "%@", "%1", "%USER%", "%{name}", "%<n>d", ":name"],
        *["{0}", "{}", "{{ user.name | upper }}", "${a.b}", "#{id}", "$name", "$t(a.b)", "{% x %}"],
        *["{n, plural, one {# day} other {{n, number} days}}", "<%= a.b %>", "{{a}}/{{b}}.txt"],
        *["<br/>", '<img alt="a > b">', "<!-- a. B -->", "&nbsp;", "`rm -r`", "``a ` b``", r"\n"],
        *["[first name]", "[time : six pm]", "![a cat](a.png?x=(1))", "[1]"],
        *["**why?**", "un**tidy**", "__init__", "--dry-run", "zx1", "a.b@c.example", "www.a.b/{c}"],
        *["+44 20 7946 0000", "(555) 010-0100", "+15550100100", "555.010.0100"],
        *["seven thirty pm", "7:30 a.m.", "8am", "two o'clock"],
    ],
)
def test_what_the_generator_reads_as_a_stand_in(span):
    assert read(f"use {span}, now") == ("use zx1, now", [span])


@pytest.mark.parametrize(
    "span",
    [
        *["<b>red car</b>", '<a href="/a b"><i>red car</i></a>', "<0>red car</0>", "~~red car~~"],
        *["**red car**", "*red car*", "_red car_", "***red car***", "[red car](https://a.b/c_(d))"],
        *["[red car](item)", '[red car]{"entity": "item"}', '[red car][{"entity": "a"}]'],
        *["[item_type : red car]", "[red car][1]"],
    ],
)
def test_words_are_read_without_their_markup(span):
    assert read(f"sell my {span} now") == ("sell my red car now", [span])


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Is the Blue Moon Cafe near the Bank of Spain?", ["Blue Moon Cafe", "Bank of Spain"]),
        ("Long Beach is far, and I Know it.", ["Long Beach"]),
        ("Call Ann Lee now", ["Ann Lee"]),
        ("Does Acme ship it?", []),
        ("How To Bake Rye Bread", []),
        ("Play Moon River", ["Moon River"]),
        ("a well-known café-bar in mt. hope", ["well - known", "café - bar", "mt . hope"]),
        ('say "good day" (very loudly)', ['" good day "', "( very loudly )"]),
        ("I am 100% sure that 2 * 3 < 7, at $5: no_more and no_less", []),
        ("我想订一张票", []),
    ],
)
def test_what_is_read_as_typed_and_kept_whole(text, spans):
    assert read(text) == (text, spans)


def test_capitals_are_read_in_lower_case_whatever_the_placeholders_hold():
    assert read("SEND {name} THE RED BOX") == ("send zx1 the red box", ["{name}"])
    assert read("Send {name} the NATO box")[0] == "Send ZX1 the NATO box"


@pytest.mark.parametrize(
    "marked",
    [
        "  > - [x] |Buy milk.| ",
        "## |Setting up|",
        "12) |Go home|",
        '<li class="a"><b>|Can I pay?|</b></li>',
        "<p>|<b>Note</b> this|</p>",
        "**|Go.|**",
        '"|It is late.|',
        "|**Go** or **stay**|",
        "|-5 is cold (they say)|",
        "|<name> is here|",
    ],
)
def test_what_stands_around_a_sentence(marked):
    framed = unframe(to_tensor([marked.replace("|", "")]))
    assert "|".join(to_strings(part)[0] for part in framed) == marked


PIECES = [
    *"aB1 .-*_`<>[](){}%$\"'é東\n",
    "<b>",
    "</b>",
    "**",
    "%s",
    "{{",
    "}}",
    "Red Sea",
    "](x)",
    "1 22 333",
]


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
@example("go to Red Sea%s now")
def test_a_text_can_be_put_together_again(text):
    framed = unframe(to_tensor([text]))
    assert "".join(to_strings(part)[0] for part in framed) == text
    found = protect(framed.body)
    typed, length = to_strings(found.typed[0]), lengths_of(found.texts)[0]
    if not length or found.spans[0, 0] < length:  # Or else it is all one span, and gets no answer.
        assert "".join("".join(typed).split()) == "".join(to_strings(framed.body)[0].split())
        assert sum(map(bool, typed)) == length
