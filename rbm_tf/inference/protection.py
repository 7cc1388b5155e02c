"""Paraphrases around protected spans: `decode.protect`."""

from collections.abc import Callable

import tensorflow as tf

from rbm_tf.inference import phrases, reasons
from rbm_tf.inference.request import Answers, Request
from rbm_tf.ops import loops
from rbm_tf.text import english
from rbm_tf.text.restore import Draft
from rbm_tf.text.spans.frames import unframe
from rbm_tf.text.spans.protected import Protected, hide, protect
from rbm_tf.text.tokenizer import Tokens, tokenize

# Hiding a sentence's spans may mend these.
_WORTH_A_SECOND_TRY = (reasons.PHRASE_LOST, reasons.SPAN_LOST, reasons.FAILED_CHECKS)
# A stand-in reads as a name, so a sentence around a hidden clause would be nonsense.
_WORD_OF_A_CLAUSE = english.pattern([*english.QUESTION_OPENERS, *english.SUBJECTS])


def around_spans(
    work: Callable[[Request, Protected], Answers], request: Request, width: int
) -> Answers:
    """`work` for rows with the same `n`, each inside its frame. `width` is the most tokens read.

    The generator first reads a span's words, which makes for better grammar around them. Where no
    candidate keeps them, it tries again with a stand-in for each span and each phrase to keep.
    """
    frames, batch = unframe(request.text), tf.size(request.text)

    def attempt(state: tuple) -> tuple:
        is_first, rows, protected, answers = state
        asked = loops.gather_rows(request, rows)._replace(text=protected.texts)
        found = work(asked, protected)
        is_news = loops.indices_where(is_first | (found.count > 0))
        answers = tf.nest.map_structure(
            lambda old, new: tf.tensor_scatter_nd_update(
                old, tf.gather(rows, is_news)[:, None], new
            ),
            answers,
            loops.gather_rows(found, is_news),
        )
        read = tokenize(asked.text, width, min_width=width)
        is_kept = phrases.covered(phrases.locate(asked.keep, read))
        covered = is_kept | phrases.covered(protected.spans)
        is_clause = is_kept & tf.strings.regex_full_match(read.words, _WORD_OF_A_CLAUSE)
        is_stand_in = protected.carries & tf.strings.regex_full_match(read.words, r"zx\d+")
        again = loops.indices_where(
            is_first
            & tf.reduce_any(found.reason[:, None] == _WORTH_A_SECOND_TRY, axis=1)
            & tf.reduce_any(covered & ~is_stand_in, axis=1)
            & ~tf.reduce_any(is_clause, axis=1)
            & ~read.truncated
        )
        hidden = hide(*loops.gather_rows((protected, read, covered), again))
        return tf.constant(False), tf.gather(rows, again), hidden, answers

    start = (
        tf.constant(True),
        tf.range(batch),
        protect(frames.body, width),
        Answers.blank(batch, request.n[0]),
    )
    *_, answers = loops.while_loop(lambda state: tf.size(state[1]) > 0, attempt, start)
    framed = frames.before[:, None] + answers.paraphrases + frames.after[:, None]
    return answers._replace(paraphrases=tf.where(answers.paraphrases == "", "", framed))


def as_typed(
    draft: Draft, source: Tokens, protected: Protected, rows: tf.Tensor
) -> tuple[Draft, Tokens]:
    """What restoring needs to write the spans back. `rows` says which source each draft has."""
    typed = tf.where(protected.typed == "", source.typed, protected.typed)
    shouts = tf.gather(protected.shouts, rows)[:, None]
    return (
        draft._replace(written=tf.where(shouts, _upper(draft.written), draft.written)),
        source._replace(
            typed=typed, texts=tf.where(protected.shouts, _upper(source.texts), source.texts)
        ),
    )


def _upper(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.upper(texts, encoding="utf-8")
