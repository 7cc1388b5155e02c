"""Reads and writes SentencePiece's model format, whose schema tensorflow-text does not ship."""

import enum
import functools
import hashlib
import struct
from collections.abc import Mapping
from typing import Any

import tensorflow_text as tf_text
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from rbm_tf.text.subwords.tokenizer import Pieces

_Field = descriptor_pb2.FieldDescriptorProto
# The fields in use, with their numbers in sentencepiece_model.proto. An enum reads as an int32.
_SCHEMA: dict[str, dict[str, tuple[int, Any]]] = {
    "Piece": {
        "piece": (1, _Field.TYPE_STRING),
        "score": (2, _Field.TYPE_FLOAT),
        "type": (3, _Field.TYPE_INT32),
    },
    "Trainer": {"model_type": (3, _Field.TYPE_INT32), "byte_fallback": (35, _Field.TYPE_BOOL)},
    "Normalizer": {
        "precompiled_charsmap": (2, _Field.TYPE_BYTES),
        "add_dummy_prefix": (3, _Field.TYPE_BOOL),
        "remove_extra_whitespaces": (4, _Field.TYPE_BOOL),
        "escape_whitespaces": (5, _Field.TYPE_BOOL),
    },
    "Model": {
        "pieces": (1, "Piece"),
        "trainer_spec": (2, "Trainer"),
        "normalizer_spec": (3, "Normalizer"),
    },
}
# A character map that changes nothing, since SentencePiece prints a notice when it has none:
# the size of a double-array trie, the trie (a root with no children), and one empty replacement.
_IDENTITY_MAP = struct.pack("<II", 2048, 256 << 10) + bytes(2048 - 4) + b"\0"


class Algorithm(enum.IntEnum):
    UNIGRAM = 1
    BPE = 2


class PieceType(enum.IntEnum):
    UNKNOWN = 2
    CONTROL = 3


def parse_model(data: bytes) -> Any:
    """The message in a `.model` file."""
    return _model_class().FromString(data)


def build_model(
    algorithm: Algorithm,
    pieces: Pieces,
    scored: Mapping[int, tuple[str, float]],
    character_map: bytes = b"",
    **spacing: bool,
) -> "SentencePieces":
    """A model that cuts text into the `scored` pieces (id: text, score), special ones apart."""
    normalizer = {"precompiled_charsmap": character_map or _IDENTITY_MAP, **spacing}
    model = _model_class()(trainer_spec={"model_type": algorithm}, normalizer_spec=normalizer)
    special, add = set(pieces.special.values()), model.pieces.add
    for i in range(len(pieces.tokens)):
        if i in scored and i not in special:
            add(piece=scored[i][0], score=scored[i][1])
        else:
            # A piece's id is its position, so one that text never becomes still holds its place.
            kind = PieceType.UNKNOWN if i == pieces.unknown_id else PieceType.CONTROL
            add(piece=f"<reserved {i}>", type=kind)
    return SentencePieces(model.SerializeToString())


class SentencePieces(tf_text.SentencepieceTokenizer):
    """Keeps its serialised `model`, and shows its handle as a table does."""

    def __init__(self, model: bytes):
        # Loading an export joins the models that have one name, as all would by default.
        super().__init__(model, name=f"sentencepiece_{hashlib.sha256(model).hexdigest()[:16]}")
        self.model = model

    @property
    def resource_handle(self) -> Any:
        return self._model_resource.resource_handle


@functools.cache
def _model_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="sentencepiece_model.proto")
    for message_name, fields in _SCHEMA.items():
        message = file.message_type.add(name=message_name)
        for name, (number, kind) in fields.items():
            label = _Field.LABEL_REPEATED if name == "pieces" else _Field.LABEL_OPTIONAL
            typing = {"type_name": kind} if isinstance(kind, str) else {"type": kind}
            message.field.add(name=name, number=number, label=label, **typing)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))
