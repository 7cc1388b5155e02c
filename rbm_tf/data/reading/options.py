"""What a user can say about a file that is ambiguous."""

import dataclasses
import io
import logging
import math
import numbers
from typing import Any

from rbm_tf.errors import RbmError

logger = logging.getLogger(__name__)

_SCOPES = {
    "columns": "a table that is not a prepared split",
    "labels": "a column of labels that is read",
    "threshold": "a column of scores that is read",
    "encoding": "a text file that is not a prepared split",
    "delimiter": "CSV or TSV that is not a prepared split",
    "quoting": "CSV or TSV that is not a prepared split",
    "header": "a table whose first row may name its columns",
    "sheet": "a workbook",
    "lists": "a table that is not a prepared split",
}


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is None is worked out from the file itself.

    Attributes:
        columns: The source, the target and optionally the label, by name or by number from 1.
            Several targets have + between them.
        labels: The labels that mean "paraphrase", and those that mean "not".
        encoding: The name of a Python codec.
        delimiter: What separates cells.
        header: Whether the first row names the columns.
        quoting: Whether a `"` at the start of a cell is CSV quoting rather than text.
        sheet: The name of a workbook's sheet.
        threshold: The lowest score that means "paraphrase".
        lists: Whether a list in a target's cell is several paraphrases rather than one text.
        applied: The options that had a bearing on some input so far. Readers add to it.
    """

    columns: tuple[str, ...] | None = None
    labels: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quoting: bool | None = None
    sheet: str | None = None
    threshold: float | None = None
    lists: bool | None = None
    applied: set[str] = dataclasses.field(default_factory=set, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.columns is not None and not (len(self.columns) in (2, 3) and all(self.columns)):
            raise RbmError(
                f"--columns={','.join(self.columns)}: expected SOURCE,TARGET[,LABEL], or for"
                " augment TEXT,LABEL"
            )
        if self.labels is not None and set(self.labels[0]) & set(self.labels[1]):
            raise RbmError("--labels: a label cannot mean both yes and no")
        if self.threshold is not None:
            if not (isinstance(self.threshold, numbers.Real) and math.isfinite(self.threshold)):
                raise RbmError(f"--threshold={self.threshold}: expected a number, as in 4 or 0.8")
            if self.labels is not None:
                raise RbmError("--threshold and --labels both say what a paraphrase is; give one")
        if self.delimiter is not None and (
            not self.delimiter or set(self.delimiter) & set('"\r\n')
        ):
            raise RbmError(
                f"--delimiter={self.delimiter!r}: expected a separator, such as ; or tab"
            )
        if self.encoding is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), self.encoding)
            except LookupError:
                raise RbmError(f"--encoding={self.encoding}: no such text encoding") from None

    @classmethod
    def of_arguments(cls, columns: Any, labels: Any, **others: Any) -> "ReadOptions":
        """From a Python caller's lists, whose items need not be strings."""
        if not isinstance(columns, list | tuple | None):
            raise RbmError(f"columns must be a list, as in ['source', 'target'], not {columns!r}")
        match labels:
            case ([_, *_] as yes, [*no]):
                labels = tuple(map(str, yes)), tuple(map(str, no))
            case _ if labels is not None:
                raise RbmError(f"labels must be two lists, as in ([4, 5], [0, 1]), not {labels!r}")
        return cls(None if columns is None else tuple(map(str, columns)), labels, **others)

    def decode_config(self, content: bytes) -> str | bytes:
        """A config file that is not Unicode, as text if its encoding was named."""
        self.applied.add("encoding")
        return content.decode(self.encoding, "replace") if self.encoding else content

    def warn_of_unused(self) -> None:
        """Once every input has been opened, names each option that had a bearing on none."""
        for name, scope in _SCOPES.items():
            if (value := getattr(self, name)) is not None and name not in self.applied:
                flag = f"no{name}" if value is False else name
                logger.warning("--%s does nothing here: it is for %s", flag, scope)


DEFAULT_OPTIONS = ReadOptions()
