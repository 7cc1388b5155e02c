"""Takes off what stands around a sentence: list markers, indentation, tags and quotes."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.text.spans.patterns import LAYOUT_AFTER, LAYOUT_BEFORE, WRAPPER


class Framed(NamedTuple):
    """Each field is [batch], and the three together are the text."""

    before: tf.Tensor
    body: tf.Tensor
    after: tf.Tensor


def unframe(texts: tf.Tensor) -> Framed:
    outer = between(texts, LAYOUT_BEFORE, LAYOUT_AFTER)
    inner = between(outer.body, f"(?:{WRAPPER})*", f"(?:{WRAPPER})*")
    # In "**Note** this", the mark at the edge has its partner inside.
    is_wrapped = ~tf.strings.regex_full_match(inner.body, f"(?s).*(?:{WRAPPER}).*")
    return Framed(
        outer.before + tf.where(is_wrapped, inner.before, ""),
        tf.where(is_wrapped, inner.body, outer.body),
        tf.where(is_wrapped, inner.after, "") + outer.after,
    )


def between(texts: tf.Tensor, before: str, after: str) -> Framed:
    """`texts` [batch] cut after the longest start and before the longest end that match."""
    rest = tf.strings.regex_replace(texts, f"^(?:{before})", "", replace_global=False)
    body = tf.strings.regex_replace(rest, f"(?:{after})$", "", replace_global=False)
    whole, from_body, kept = map(tf.strings.length, (texts, rest, body))
    return Framed(
        tf.strings.substr(texts, tf.zeros_like(whole), whole - from_body),
        body,
        tf.strings.substr(rest, kept, from_body - kept),
    )
