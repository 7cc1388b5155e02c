"""The key: which systems wrote each item and who rates it. Raters never see it."""

import json
from pathlib import Path
from typing import Self

import pydantic

from rbm_tf.errors import RbmError
from rbm_tf.files import write_text

FORMAT_VERSION = 1
KEY_FILE = "key.json"
HANDOUT_FOLDER = "for_raters"
CRITERIA = ("relevance", "fluency")
SCALE = (1, 2, 3, 4, 5)


class Assignment(pydantic.BaseModel):
    """One row of one rater's sheet. `code` names that row wherever it is moved to."""

    rater: int
    code: str


class Item(pydantic.BaseModel):
    """A paraphrase to rate, with every system that wrote it for this source."""

    pair: int  # The source's line in the hypotheses files, from 1.
    source: str
    paraphrase: str
    systems: list[str]
    assignments: tuple[Assignment, Assignment]  # The lower-numbered rater first.


class Key(pydantic.BaseModel):
    """The content of `key.json`. Keys may be added to it, but never changed."""

    format_version: int = FORMAT_VERSION
    seed: int
    raters: int
    systems: list[str]
    items: list[Item]

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        assignments = [assignment for item in self.items for assignment in item.assignments]
        if (
            not self.items
            or {system for item in self.items for system in item.systems} != set(self.systems)
            or not all(1 <= assignment.rater <= self.raters for assignment in assignments)
            or len({assignment.code for assignment in assignments}) < len(assignments)
        ):
            raise ValueError("the items do not fit the systems and raters")
        return self

    @property
    def source_count(self) -> int:
        return len({item.pair for item in self.items})

    def sheet(self, rater: int) -> list[tuple[str, Item]]:
        """A rater's codes and items, in the order of the sheet."""
        rows = {a.code: item for item in self.items for a in item.assignments if a.rater == rater}
        return [(code, rows[code]) for code in sorted(rows)]


def write_key(key: Key, directory: Path) -> None:
    write_text(directory / KEY_FILE, json.dumps(key.model_dump(), indent=2) + "\n", overwrite=False)


def read_key(directory: Path) -> Key:
    path = directory / KEY_FILE
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise RbmError(f"{path}: was written by a later version of rbm_tf; upgrade to read it")
        return Key.model_validate(content)
    except (FileNotFoundError, NotADirectoryError):
        raise RbmError(
            f"{directory}: has no {KEY_FILE}; name the --output_dir of rbm sheets, which holds"
            f" {KEY_FILE} and {HANDOUT_FOLDER}"
        ) from None
    except OSError as error:
        raise RbmError(f"{path}: cannot read: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise RbmError(f"{path}: is damaged, or is not a key from rbm sheets") from error
