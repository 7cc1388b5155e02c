"""Reads a tokenizer's files, old or new, into the one form that `tokenizer.json` has."""

import base64
import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf.message import DecodeError

from rbm_tf.errors import RbmError
from rbm_tf.text.subwords.model_proto import Algorithm, parse_model

Json = dict[str, Any]

_T5_SENTINELS = 100
_DAMAGE = (
    AttributeError,
    DecodeError,
    IndexError,
    OverflowError,
    RecursionError,
    TypeError,
    ValueError,
)


def read_settings(folder: Path) -> Json:
    """`tokenizer_config.json`, over `special_tokens_map.json`. Either may be absent."""
    paths = (folder / "special_tokens_map.json", folder / "tokenizer_config.json")
    return {key: value for path in paths if path.exists() for key, value in _json(path).items()}


def read_description(folder: Path, settings: Json) -> tuple[Path, Json]:
    """The file that holds the vocabulary, and the tokenizer as `tokenizer.json` would give it."""
    readers = {
        "tokenizer.json": _json,
        "vocab.json": _byte_level,
        "spiece.model": lambda path: _unigram(path, _t5_sentinels(settings)),
        "spm.model": lambda path: _unigram(path, ["[MASK]"]),
        "vocab.txt": _wordpiece,
    }
    for name, read in readers.items():
        if (path := folder / name).exists():
            with blaming(path):
                return path, read(path)
    raise RbmError(f"{folder} has no tokenizer: it needs one of {', '.join(readers)}")


def read_added_tokens(folder: Path, settings: Json, description: Json) -> list[Json]:
    """Each token that any file adds to the vocabulary: its `id`, `content` and maybe `special`."""
    added = list(description.get("added_tokens", []))
    with blaming(folder / "tokenizer_config.json"):
        listed = settings.get("added_tokens_decoder", {})
        added += [token | {"id": int(i)} for i, token in listed.items()]
    if (path := folder / "added_tokens.json").exists():
        with blaming(path):
            added += [{"id": int(i), "content": token} for token, i in _json(path).items()]
    return added


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turns what goes wrong with the contents of `path` into one line that names it."""
    try:
        yield
    except OSError as error:
        raise RbmError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise RbmError(f"{path} is damaged: it lacks {error}") from error
    except NotImplementedError as error:
        raise RbmError(f"{path}: {error} is not supported") from error
    except tf.errors.OpError as error:
        cause = error.message.rpartition("}} ")[2].partition(" [Op:")[0]
        raise RbmError(f"{path} is damaged: {' '.join(cause.split())}") from error
    except _DAMAGE as error:
        raise RbmError(f"{path} is damaged: {' '.join(str(error).split())}") from error


def _json(path: Path) -> Json:
    with blaming(path):
        contents = json.loads(path.read_bytes())
        if not isinstance(contents, dict):
            raise ValueError("it is not a JSON object")
        return contents


def _lines(path: Path) -> list[str]:
    # Not splitlines(): a token may be U+2028.
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def _byte_level(path: Path) -> Json:
    vocabulary, merges_path = _json(path), path.with_name("merges.txt")
    with blaming(merges_path):
        merges = [line for line in _lines(merges_path) if line and not line.startswith("#version")]
        if not merges or any(merge.replace(" ", "") not in vocabulary for merge in merges):
            raise ValueError(f"its merges do not make the tokens of {path.name}")
    return {
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False},
    }


def _t5_sentinels(settings: Json) -> list[str]:
    return [f"<extra_id_{i}>" for i in reversed(range(settings.get("extra_ids", _T5_SENTINELS)))]


def _unigram(path: Path, appended: list[str]) -> Json:
    """`appended` are special tokens that Transformers puts after the file's own pieces."""
    model = parse_model(path.read_bytes())
    # It follows the pieces, so a file that was cut short lacks it.
    if not model.HasField("normalizer_spec"):
        raise ValueError("it is not a whole SentencePiece model")
    if model.trainer_spec.model_type > Algorithm.UNIGRAM:
        raise NotImplementedError("a SentencePiece model other than unigram")
    vocabulary = [(piece.piece, piece.score) for piece in model.pieces]
    held = {token for token, _ in vocabulary}
    appended = [token for token in appended if token not in held]
    character_map = base64.b64encode(model.normalizer_spec.precompiled_charsmap)
    return {
        "model": {
            "type": "Unigram",
            "vocab": vocabulary,
            "byte_fallback": model.trainer_spec.byte_fallback,
        },
        "added_tokens": [
            {"id": i, "content": token, "special": True}
            for i, token in enumerate(appended, len(vocabulary))
        ],
        "normalizer": {"type": "Precompiled", "precompiled_charsmap": character_map},
        "pre_tokenizer": {"type": "Metaspace"},
    }


def _wordpiece(path: Path) -> Json:
    return {
        "model": {"type": "WordPiece", "vocab": {token: i for i, token in enumerate(_lines(path))}},
        "normalizer": {"type": "BertNormalizer"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
    }
