"""What goes into the serving graphs and what comes out, with a row for each text."""

from typing import NamedTuple

import tensorflow as tf

from rbm_tf.config.settings import MAX_CANDIDATES, DecodeConfig
from rbm_tf.inference.options import MAX_PHRASES, MAX_TEXT_BYTES, MODELS_OWN
from rbm_tf.text.tokenizer import valid_utf8


class Request(NamedTuple):
    """Each field is [batch]. They are the inputs of a SavedModel signature, which can never
    gain or lose one."""

    text: tf.Tensor
    n: tf.Tensor
    keep: tf.Tensor  # phrases, with a line break between them
    min_score: tf.Tensor  # or MODELS_OWN
    novelty: tf.Tensor  # or MODELS_OWN
    beam_size: tf.Tensor  # or 0 for the model's own
    temperature: tf.Tensor  # 0 to search
    top_k: tf.Tensor  # or 0 for all
    seed: tf.Tensor

    @classmethod
    def of(cls, text: tf.Tensor, **options: object) -> "Request":
        """Each option is one value for all rows, or a list with one for each."""
        values = {name: default for name, (_, default) in _OPTIONS.items()} | options
        fields = (
            tf.broadcast_to(tf.convert_to_tensor(values[spec.name], spec.dtype), tf.shape(text))
            for spec in REQUEST_SPEC[1:]
        )
        return cls(text, *fields)


_OPTIONS: dict[str, tuple[tf.DType, object]] = {
    "n": (tf.int32, 1),
    "keep": (tf.string, ""),
    "min_score": (tf.float32, MODELS_OWN),
    "novelty": (tf.float32, MODELS_OWN),
    "beam_size": (tf.int32, 0),
    "temperature": (tf.float32, 0.0),
    "top_k": (tf.int32, 0),
    "seed": (tf.int64, 0),
}
REQUEST_SPEC = Request(
    text=tf.TensorSpec([None], tf.string, "text"),
    **{name: tf.TensorSpec([None], dtype, name) for name, (dtype, _) in _OPTIONS.items()},
)


class Answers(NamedTuple):
    paraphrases: tf.Tensor  # [batch, n] padded with ""
    scores: tf.Tensor  # [batch, n] from 0 to 1, padded with 0
    count: tf.Tensor  # [batch]
    reason: tf.Tensor  # [batch] why the count is 0, or ""
    truncated: tf.Tensor  # [batch] whether the input or a paraphrase passed its length limit

    @classmethod
    def blank(cls, batch: tf.Tensor | int, width: tf.Tensor) -> "Answers":
        by_row = (tf.zeros([batch], dtype) for dtype in (tf.int32, tf.string, tf.bool))
        return cls(tf.zeros([batch, width], tf.string), tf.zeros([batch, width]), *by_row)

    def only(self, passes: tf.Tensor, reason: str) -> "Answers":
        """Those where `passes` [batch, n] holds. A row that loses its last gets `reason`."""
        stays = passes & tf.sequence_mask(self.count, tf.shape(passes)[1])
        order = tf.argsort(tf.cast(~stays, tf.int32), stable=True)
        count = tf.reduce_sum(tf.cast(stays, tf.int32), axis=1)
        return self._replace(
            paraphrases=tf.gather(tf.where(stays, self.paraphrases, ""), order, batch_dims=1),
            scores=tf.gather(tf.where(stays, self.scores, 0.0), order, batch_dims=1),
            count=count,
            reason=tf.where((count == 0) & (self.count > 0), reason, self.reason),
        )

    def padded(self, width: tf.Tensor | int) -> "Answers":
        padding = [[0, 0], [0, width - tf.shape(self.scores)[1]]]
        return self._replace(
            paraphrases=tf.pad(self.paraphrases, padding, constant_values=""),
            scores=tf.pad(self.scores, padding),
        )


def admit(request: Request, settings: DecodeConfig) -> tuple[Request, tf.Tensor]:
    """The request made safe to run, and why each row is refused, or "".

    A refused row becomes an empty text, so that it costs nothing and fails no batch-mate.
    """
    n, keep = request.n, request.keep
    phrases = 1 + tf.strings.length(tf.strings.regex_replace(valid_utf8(keep), "[^\n]+", ""))
    allowed = {
        f"the input is longer than {MAX_TEXT_BYTES:,} bytes": fits(request.text),
        f"keep must be at most {MAX_PHRASES} phrases and {MAX_TEXT_BYTES:,} bytes": (
            fits(keep) & (phrases <= MAX_PHRASES)
        ),
        f"n must be from 1 to {MAX_CANDIDATES}": (n >= 1) & (n <= MAX_CANDIDATES),
        "min_score must be from 0 to 1, or -1": _is_share(request.min_score),
        "novelty must be from 0 to 1, or -1": _is_share(request.novelty),
        f"beam_size must be from 0 to {MAX_CANDIDATES}": (
            (request.beam_size >= 0) & (request.beam_size <= MAX_CANDIDATES)
        ),
        "top_k must be 0 or above": request.top_k >= 0,
        "temperature must be 0 or above": (
            (request.temperature >= 0) & tf.math.is_finite(request.temperature)
        ),
    }
    refusal = first_reason({reason: ~holds for reason, holds in allowed.items()})
    blank = Request.of(tf.zeros_like(request.text))
    request = Request(*map(tf.where, [refusal == ""] * len(blank), request, blank))
    return request._replace(
        text=valid_utf8(request.text),
        keep=valid_utf8(request.keep),
        min_score=tf.where(request.min_score < 0, settings.min_score, request.min_score),
        novelty=tf.where(request.novelty < 0, settings.novelty, request.novelty),
    ), refusal


def fits(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.length(texts) <= MAX_TEXT_BYTES


def first_reason(applies: dict[str, tf.Tensor]) -> tf.Tensor:
    """[batch] the first of the reasons whose [batch] condition holds, or ""."""
    reason = tf.constant("")
    for words, holds in reversed(applies.items()):
        reason = tf.where(holds, words, reason)
    return reason


def _is_share(values: tf.Tensor) -> tf.Tensor:
    return (values == MODELS_OWN) | ((values >= 0) & (values <= 1))
