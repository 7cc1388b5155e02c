"""What a sheet's cells hold: sentences as raters see them, and ratings as raters type them."""

import re
import unicodedata

EMPTY = "(empty)"

_MAX_CELL_LENGTH = 32_767
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_RATING = re.compile(r"\+?0*([1-5])(?:[.,]0*)?(?:[eE][-+]?0+)?")


def shown(sentence: str) -> str:
    """A sentence on one line that xlsx can hold, without spacing that could mark its system."""
    text = unicodedata.normalize("NFC", " ".join(sentence.split()))
    return _NOT_XML.sub("\ufffd", text)[:_MAX_CELL_LENGTH] or EMPTY


def typed(cell: str) -> str:
    """A cell without padding, invisible marks, or the apostrophe that forces text."""
    text = unicodedata.normalize("NFKC", cell)
    return "".join(c for c in text if unicodedata.category(c) != "Cf").strip().removeprefix("'")


def parse_rating(text: str) -> int | None:
    """The rating that `text` spells, if any.

    >>> [parse_rating(text) for text in ("4", "4.0", "4,00", "4.5", "6")]
    [4, 4, 4, None, None]
    """
    match = _RATING.fullmatch(text)
    return int(match[1]) if match else None
