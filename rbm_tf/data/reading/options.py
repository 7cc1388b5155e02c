"""What a user can say about a file that is ambiguous."""

import dataclasses
import io

from rbm_tf.errors import RbmError


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is None is worked out from the file itself.

    Attributes:
        columns: The source, the target and optionally the label, by name or by number from 1.
        labels: The labels that mean "paraphrase", and those that mean "not".
        encoding: The name of a Python codec.
        delimiter: What separates cells.
        header: Whether the first row names the columns.
        quoting: Whether a `"` at the start of a cell is CSV quoting rather than text.
        sheet: The name of a workbook's sheet.
    """

    columns: tuple[str, ...] | None = None
    labels: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quoting: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.columns is not None and not (len(self.columns) in (2, 3) and all(self.columns)):
            raise RbmError(
                f"--columns={','.join(self.columns)}: expected SOURCE,TARGET[,LABEL], or for"
                " augment TEXT,LABEL"
            )
        if self.labels is not None and set(self.labels[0]) & set(self.labels[1]):
            raise RbmError("--labels: a label cannot mean both yes and no")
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


DEFAULT_OPTIONS = ReadOptions()
