"""What a network's codec does. Ids stay with their network; all else is handed text."""

import abc
import dataclasses
import functools
from typing import Any

import tensorflow as tf

from rbm_tf.config.settings import TokenUnit
from rbm_tf.text.restore import Draft, restore_text
from rbm_tf.text.sequences import Sequences
from rbm_tf.text.tokenizer import Text, Tokens


class Codec(abc.ABC):
    resources: list[Any]  # the tables that an export must hold

    def truncates(self, text: Tokens) -> tf.Tensor:
        """[batch] whether the network reads less than the whole text."""
        return text.truncated


class EvaluatorCodec(Codec):
    max_length: int | None = None  # where a row's ids are not one for each word

    @abc.abstractmethod
    def encode(self, text: Text) -> Sequences:
        """One side of each pair."""


class GeneratorCodec(Codec):
    """Its first four ids are those of `sequences`."""

    unit: TokenUnit = "words"
    is_english = False  # whether the generator is known to write no other language

    @abc.abstractmethod
    def encode_source(self, source: Tokens) -> Sequences:
        """The source's ids, without END."""

    def tagged(self, source: Sequences, changes: tf.Tensor) -> Sequences:
        """`source` with the wanted degrees of change [batch], if the network reads them."""
        return source

    @abc.abstractmethod
    def encode_target(self, target: Tokens, source: Tokens, max_length: int) -> Sequences:
        """The target's ids then END, cut to `max_length`, as a search would write them."""

    @abc.abstractmethod
    def decode(self, outputs: Sequences, source: Tokens, sentences: tf.Tensor) -> Draft:
        """The words of `outputs`; `sentences` [rows] says which source each came from."""

    @abc.abstractmethod
    def labels(self, ids: tf.Tensor, source: Tokens) -> tf.Tensor:
        """A name [batch, width] for each of `ids`, for pictures."""

    @abc.abstractmethod
    def unknown_words(self, source: Tokens) -> tf.Tensor:
        """[batch, width] the source's words that the generator can carry over but not spell."""

    def opens_word(self, source: Sequences) -> tf.Tensor:
        """[batch, width] which ids are not the rest of the word before."""
        return source.mask


@dataclasses.dataclass(frozen=True)
class Candidates:
    """A generator's outputs as `Text`. Each form is made only if something reads it."""

    codec: GeneratorCodec
    source: Tokens
    sentences: tf.Tensor  # [rows] each output's source
    outputs: Sequences

    @functools.cached_property
    def draft(self) -> Draft:
        return self.codec.decode(self.outputs, self.source, self.sentences)

    @property
    def words(self) -> tf.Tensor:
        return self.draft.words

    @property
    def lengths(self) -> tf.Tensor:
        return self.draft.lengths

    @functools.cached_property
    def texts(self) -> tf.Tensor:
        """[rows] as `rbm decode` would print them."""
        return restore_text(self.draft, self.source, self.sentences, self.codec.unit)

    def take(self, rows: tf.Tensor) -> "Candidates":
        outputs = Sequences(*(tf.gather(field, rows) for field in self.outputs))
        return Candidates(self.codec, self.source, tf.gather(self.sentences, rows), outputs)
