"""What augmenting needs from a file of labelled examples, whatever its format."""

import abc
import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from rbm_tf.augmenting.entities import Annotated

# The column or key in which a new example names the text that it paraphrases.
SOURCE_MARK = "augmented_from"
SCORE_MARK = "augmented_score"
# The label of examples that only have tags.
NO_LABEL = "(no label)"


class Item(NamedTuple):
    """One row of the file. It must survive JSON, in which it waits on disk."""

    number: int
    record: Any  # whatever the format needs to write it again
    text: str = ""  # as written, with any inline annotation
    label: str = ""
    entities: Any = None  # any others, as `Entities` takes them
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

    @property
    def annotated(self) -> Annotated:
        return Annotated(self.text, self.entities)

    @property
    def short_score(self) -> float:
        return round(self.score, 4)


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


class Output(NamedTuple):
    """The open files that a format writes: nearly always one."""

    streams: list[TextIO]
    new_only: bool = False
    scores: bool = False

    @property
    def stream(self) -> TextIO:
        return self.streams[0]


class Format(abc.ABC):
    """The examples of one file, or of aligned ones, wherever those are read from and written."""

    # The output's fitting extensions, where it could be given another format's by mistake.
    suffixes: tuple[str, ...] = ()
    holds_scores = False
    newline = ""  # what each \n is written as

    @abc.abstractmethod
    def items(self) -> Iterator[Item]:
        """As `Dataset.items`."""

    @abc.abstractmethod
    def write(self, augmented: Augmented, output: Output) -> None:
        """As `Dataset.write`."""
