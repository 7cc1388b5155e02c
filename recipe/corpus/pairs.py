"""Writes the synthetic corpus as pairs for `rbm train`.

python -m recipe.corpus.pairs OUTPUT_DIR
"""

import collections
import re
import zlib
from collections.abc import Iterator

from absl import app

from rbm_tf.data.pairs import Pair
from rbm_tf.data.prepared import write_splits
from rbm_tf.data.splits import Splits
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


def all_rows(held_out: bool) -> Iterator[rows.Row]:
    for path in sorted(rows.TEXTS.glob("*.tsv")):
        yield from (as_read(x) for x in rows.read(path) if is_held_out(x.source) == held_out)


def _pairs(held_out: bool) -> list[Pair]:
    return [Pair(source, x, 1) for source, *rewrites in all_rows(held_out) for x in rewrites]


def main(arguments: list[str]) -> None:
    if len(arguments) != 2:
        raise app.UsageError("name one output directory")
    write_splits(Splits(_pairs(held_out=False), _pairs(held_out=True), []), arguments[1])


if __name__ == "__main__":
    app.run(main)
