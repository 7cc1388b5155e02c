"""Writing a run's scalars, text and images for TensorBoard."""

import contextlib
import re
import string
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import tensorflow as tf
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.scalar.summary_v2 import scalar_pb
from tensorboard.plugins.text.summary_v2 import text_pb
from tensorboard.summary.writer.record_writer import RecordWriter

from rbm_tf.files import write_fault

# Markdown has no backslash escape for "<" or "&", but it leaves character references alone.
_REFERENCES = {ord(character): f"&#{ord(character)};" for character in string.punctuation}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


class Summaries:
    """One TensorBoard run. Text that is passed in is shown as it is, never as markup.

    with Summaries(log_dir) as summaries:
        summaries.scalars("train", {"loss": 2.5}, step=100)
    """

    def __init__(self, log_dir: Path) -> None:
        # tf.summary's writer cannot mark a restart, and TensorBoard's meets a full disk in a
        # thread of its own. Files are read in the order of their names.
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        self._path = log_dir / f"events.out.tfevents.{seconds:010d}.{nanoseconds:09d}"
        try:
            log_dir.mkdir(parents=True, exist_ok=True)
            self._writer = RecordWriter(self._path.open("xb"))
        except OSError as error:
            raise write_fault(log_dir, error) from error
        self._add(0, file_version="brain.Event:2")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with contextlib.suppress(OSError):  # Only what `_add` has failed to write is left.
            self._writer.close()

    def scalars(self, prefix: str, values: Mapping[str, float], step: int) -> None:
        """Adds a point to the chart `prefix/name` for each of the values."""
        for name, value in values.items():
            self._add(step, summary=scalar_pb(f"{prefix}/{name}", float(value)))

    def table(
        self, tag: str, header: Sequence[str], rows: Sequence[Sequence[str]], step: int
    ) -> None:
        """Shows rows of plain text under a header."""
        lines = [_table_row(header), "|" + " --- |" * len(header), *map(_table_row, rows)]
        self._add(step, summary=text_pb(tag, "\n".join(lines)))

    def code(self, tag: str, text: str, step: int) -> None:
        """Shows text in a fixed-width block, with its indentation."""
        longest_run = max(map(len, re.findall("`+", text)), default=0)
        fence = "`" * max(3, longest_run + 1)
        self._add(step, summary=text_pb(tag, "\n".join([fence, *_lines(text), fence])))

    def images(self, tag: str, images: Sequence[np.ndarray], step: int) -> None:
        """Shows uint8 images [H, W, 3] as `tag/1`, `tag/2`...: one tag holds only one size."""
        for number, image in enumerate(images, start=1):
            png = Summary.Image(
                height=image.shape[0],
                width=image.shape[1],
                encoded_image_string=tf.io.encode_png(image).numpy(),
            )
            value = Summary.Value(tag=f"{tag}/{number}", image=png)
            self._add(step, summary=Summary(value=[value]))

    def discard_from(self, step: int) -> None:
        """Makes TensorBoard forget what a killed run logged in this folder at `step` and after.

        This holds for every tag, so stages that count their own steps need their own folders.
        TensorBoard's fast loader ignores the mark, and instead drops a tag's later points as soon
        as that tag is written again at an earlier step.
        """
        # TensorBoard takes the first mark in a folder for the start, and not for a restart.
        for _ in range(2):
            self._add(step, session_log=SessionLog(status=SessionLog.START))

    def _add(self, step: int, **content: Summary | SessionLog | str) -> None:
        event = Event(wall_time=time.time(), step=int(step), **content)
        try:
            self._writer.write(event.SerializeToString())
            self._writer.flush()
        except OSError as error:
            raise write_fault(self._path, error) from error


def _table_row(cells: Sequence[str]) -> str:
    escaped = ("<br>".join(line.translate(_REFERENCES) for line in _lines(c)) for c in cells)
    return f"| {' | '.join(escaped)} |"


def _lines(text: str) -> list[str]:
    """Splits text, and marks what cannot be shown: Markdown has its own use for some of that."""
    return [_CONTROL_CHARACTERS.sub("\ufffd", line) for line in text.splitlines()]
