"""The names under which data is kept for training, or held out."""

import re
from pathlib import PurePosixPath
from typing import Any

from rbm_tf.data.reading.names import plain

_HELD_OUT = (
    r"test(?:s|ing)?|val|valid(?:ate|ation)?|dev(?:el|elopment)?|eval(?:uation)?|h[eo]ld_?out"
)
_SPLIT_FIELDS = ("split", "partition", "set", "subset", "dataset", "datasplit", "splitname")
# Whether a yes in a field of this name holds the record out.
_FLAGS = {"training": False, "train": False, "istrain": False, "istest": True, "test": True}


def names_training(name: str) -> bool:
    return bool(re.search(r"(?<![a-z])train(ing)?(?![a-z])", name.lower()))


def names_held_out(name: str) -> bool:
    """As in `test`, `oos_val` and `dev2`."""
    found = re.search(rf"(?<![a-z])({_HELD_OUT})(set|data)?(?![a-z])", name.lower())
    return bool(found) and not names_training(name)


def is_split_field(name: str) -> bool:
    return plain(name) in (*_SPLIT_FIELDS, *_FLAGS)


def holds_out(name: str, value: Any) -> bool:
    """Whether this value of a split field says that its record is not for training."""
    word = str(value).strip().lower()
    if plain(name) not in _FLAGS:
        return names_held_out(word)
    return word in (("true", "1", "yes") if _FLAGS[plain(name)] else ("false", "0", "no"))


def is_held_out_path(path: str) -> bool:
    """Only by a whole name, since `test_drive.yml` may well be an intent's training data."""
    parts = [piece for part in PurePosixPath(path.lower()).parts for piece in part.split(".")]
    return any(re.fullmatch(rf"(nlu[_-])?({_HELD_OUT})([_-](data|nlu|set))?", x) for x in parts)
