"""What augmenting needs from a file of labelled examples, whatever its format."""

import abc
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TextIO

from rbm_tf.augmenting.entities import Annotated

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

    def checked(self) -> "Item":
        if self.fault or (self.text.strip() and self.label):
            return self
        return self._replace(fault="with no label" if self.text.strip() else "with no text")


Augmented = Iterable[tuple[Item, list[Annotated]]]


class Dataset(abc.ABC):
    @abc.abstractmethod
    def items(self) -> Iterator[Item]:
        """Reads the file, once."""

    @abc.abstractmethod
    def write(self, augmented: Augmented, stream: TextIO) -> None:
        """Writes all that the file held, and each item's new examples."""
