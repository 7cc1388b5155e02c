"""Reads a text file that is to be written back with the line ends that it has."""

import re

from rbm_tf.data.reading.lines import decode
from rbm_tf.data.reading.streams import ZIP_MAGIC, Source, open_source
from rbm_tf.errors import RbmError


def read_document(path: str, encoding: str | None) -> str:
    with open_source(path) as source:
        if source.head.startswith(ZIP_MAGIC):
            raise RbmError(
                f"{source.name}: expected Markdown or plain text; save it as one of them"
            )
        return "".join(decode(source, encoding)).replace("\n", newline_of(source) or "\n")


def newline_of(source: Source) -> str:
    """CRLF if the file's lines end so, in any encoding, or else ""."""
    return "\r\n" if re.search(rb"\r\0*\n", source.head) else ""
