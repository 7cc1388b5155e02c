"""fastText's lines: a text, with each of its labels before or after it as `__label__name`."""

import re
from collections.abc import Iterator

from rbm_tf.augmenting.formats.dataset import Augmented, Format, Item, Output

_LABEL = r"__label__[^\s,;|\"]+"
_LINE = re.compile(rf"(\s*(?:{_LABEL}(?:\s+,)?(?:\s+|$))*)(.*?)((?:\s+{_LABEL})*\s*)")


class FastText(Format):
    suffixes = (".txt", ".tsv")

    @staticmethod
    def fits(lines: list[str]) -> bool:
        """A table of more columns, or with a header, is not one."""
        parts = [_parts(line) for line in lines if line.strip()]
        fits = ["__label__" in before + after and "\t" not in x for before, x, after in parts]
        return bool(fits) and fits[0] and sum(fits) > len(fits) / 2

    def __init__(self, lines: Iterator[str]):
        self._lines = lines

    def items(self) -> Iterator[Item]:
        for number, line in enumerate(self._lines, 1):
            if line.strip():
                before, text, after = _parts(line)
                labels = sorted(re.findall(r"__label__(\S+)", f"{before} {after}"))
                fault = "with a label inside the text" * ("__label__" in text)
                yield Item(number, line, text, " ".join(labels), fault=fault).checked()

    def write(self, augmented: Augmented, output: Output) -> None:
        for item, new in augmented:
            before, _, after = _parts(item.record)
            lines = [item.record] * (not output.new_only) + [before + x.text + after for x in new]
            output.stream.writelines(line + "\n" for line in lines)


def _parts(line: str) -> tuple[str, ...]:
    match = _LINE.fullmatch(line) if "__label__" in line else None
    return match.groups() if match else ("", line, "")
