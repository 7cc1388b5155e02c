"""What augmenting needs from a file of labelled examples, whatever its format."""

import abc
import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

# The column or key in which a new example names the text that it paraphrases.
SOURCE_MARK = "augmented_from"


class Item(NamedTuple):
    """One row of the file. It must survive JSON, in which it waits on disk."""

    number: int
    record: Any  # whatever the format needs to write it again
    text: str = ""  # as written, with any inline annotation
    label: str = ""
    entities: Any = None  # the record's list of entities with offsets, if it has one
    is_marked: bool = False  # as a paraphrase, by an earlier run
    fault: str = ""  # why it is no example, to complete "3 rows …"
    is_held_out: bool = False  # for validation or testing: neither paraphrased nor ever repeated

    def checked(self) -> "Item":
        if self.fault or (self.text.strip() and self.label):
            return self
        return self._replace(fault="with no label" if self.text.strip() else "with no text")


class NewExample(NamedTuple):
    """`text` and `entities` are in the form of the item's, as `Entities` gives them."""

    text: str
    entities: Any
    score: float


Augmented = Iterable[tuple[Item, list[NewExample]]]


@dataclasses.dataclass(frozen=True)
class Writing:
    """Where the result goes, and what it holds."""

    output: Path
    overwrite: bool = False
    new_only: bool = False
    scores: bool = False


class Dataset(abc.ABC):
    @abc.abstractmethod
    def items(self) -> Iterator[Item]:
        """Reads the examples, once."""

    @abc.abstractmethod
    def write(self, augmented: Augmented) -> None:
        """Takes every item again, in order, and writes the output with their new examples."""
