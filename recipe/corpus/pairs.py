"""The corpus as a generator reads it, and which of its sources are held out."""

import collections
import re
import zlib

from recipe.corpus import rows

_ONE_HELD_OUT_IN = 50
_AROUND_WORDS = re.compile(r"</?[a-z]+>|\[(?=[^\]]+\]\(\w+\))|\]\(\w+\)")


def is_held_out(source: str) -> bool:
    """By its words alone, so that a source stays on its side as the corpus grows."""
    return zlib.crc32(" ".join(rows.words(source)).encode()) % _ONE_HELD_OUT_IN == 0


def as_read(row: rows.Row) -> rows.Row:
    """As `decode.protect` shows it to a generator: no markup, and stand-ins for placeholders."""
    numbers: dict[tuple[str, int], int] = {}
    letters = "ZX" if any(map(str.isupper, re.sub(rows.PLACEHOLDER, "", row.source))) else "zx"

    def hidden(text: str) -> str:
        seen: collections.Counter[str] = collections.Counter()

        def stand_in(found: re.Match[str]) -> str:
            seen[found[0]] += 1
            return f"{letters}{numbers.setdefault((found[0], seen[found[0]]), len(numbers) + 1)}"

        return re.sub(rows.PLACEHOLDER, stand_in, _AROUND_WORDS.sub("", text))

    return rows.Row(*map(hidden, row))


def batch(name: str) -> list[rows.Row]:
    """`name` is as in "news-1"."""
    return [as_read(row) for row in rows.read(rows.TEXTS / f"{name}.tsv")]
