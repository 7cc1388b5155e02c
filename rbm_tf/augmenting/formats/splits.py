"""The names under which data is kept for training, or held out."""

import re
from pathlib import PurePosixPath
from typing import Any

from rbm_tf.data.reading.names import plain

_HELD_OUT = (
    r"test(?:s|ing)?|val|valid(?:ate|ation)?|dev(?:el|elopment)?|eval(?:uation)?|h[eo]ld_?out"
)
_WHOLE_NAME = re.compile(rf"({_HELD_OUT})([_ -]?(data|nlu|set))?")
_SPLIT_FIELDS = ("split", "partition", "datasplit", "splitname")
# These may as well name a corpus or a topic, such as `nlu_evaluation` or `test_drive`.
_LOOSE_FIELDS = ("set", "subset", "dataset")
# Whether a yes in a field of this name holds the record out.
_FLAGS = {"training": False, "train": False, "istrain": False, "istest": True, "test": True}


def names_training(name: str) -> bool:
    return bool(re.search(r"(?<![a-z])train(ing)?(set|data)?(?![a-z])", _lowered(name)))


def names_held_out(name: str) -> bool:
    """As in `test`, `oos_val` and `dev2`."""
    found = re.search(rf"(?<![a-z])({_HELD_OUT})(set|data)?(?![a-z])", _lowered(name))
    return bool(found) and not names_training(name)


def is_split_field(name: str) -> bool:
    return plain(name) in (*_SPLIT_FIELDS, *_LOOSE_FIELDS, *_FLAGS)


def holds_out(name: str, value: Any) -> bool:
    """Whether this value of a split field says that its record is not for training."""
    word = str(value).strip().lower()
    if plain(name) in _LOOSE_FIELDS:
        return bool(_WHOLE_NAME.fullmatch(word))
    if plain(name) in _SPLIT_FIELDS:
        return names_held_out(word)
    return word in (("true", "1", "yes") if _FLAGS[plain(name)] else ("false", "0", "no"))


def is_held_out_path(path: str) -> bool:
    """Only by a whole name, since `test_drive.yml` may well be an intent's training data."""
    parts = [piece for part in PurePosixPath(path.lower()).parts for piece in part.split(".")]
    return any(_WHOLE_NAME.fullmatch(re.sub("^nlu[_-]", "", part)) for part in parts)


def _lowered(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
