"""Line-aligned files: texts in `seq.in`, their tags in `seq.out`, and their intents in `label`."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from rbm_tf.augmenting.formats.annotations.roles import Fields, Role
from rbm_tf.augmenting.formats.annotations.tags import are_tags
from rbm_tf.augmenting.formats.annotations.wording import Wording
from rbm_tf.augmenting.formats.dataset import NO_LABEL, Augmented, Format, Item, Output
from rbm_tf.augmenting.formats.tagged_lines import tagged_item
from rbm_tf.data.reading.streams import STDIN
from rbm_tf.errors import RbmError

_LABEL_NAMES = ("label", "labels", "intent", "intents", "label.txt")


def partners(texts: str, exists: Callable[[str], bool]) -> list[str]:
    """The paths of the tags and the labels that are aligned with a file of texts."""
    if not texts.endswith(".in"):
        return []
    stems = dict.fromkeys([texts.removesuffix("in"), texts.removesuffix("seq.in")])
    labels = [stem + name for stem in stems for name in _LABEL_NAMES]
    found = (next(filter(exists, x), None) for x in ([texts.removesuffix("in") + "out"], labels))
    return [path for path in found if path]


def output_paths(inputs: list[Path], output: Path) -> list[Path]:
    """A folder gets files of the inputs' names. Any other name is that of the texts."""
    if output.is_dir() or (not output.suffix and str(output) != STDIN):
        return [output / path.name for path in inputs]
    if inputs[0].name.endswith("seq.in") and output.name.endswith("seq.in"):
        old, new = (path.name.removesuffix("seq.in") for path in (inputs[0], output))
        return [output.with_name(new + path.name.removeprefix(old)) for path in inputs]
    stem, prefix = inputs[0].stem + ".", inputs[0].name.removesuffix("seq.in")
    endings = [path.name.removeprefix(stem).removeprefix(prefix) for path in inputs[1:]]
    return [output, *(output.with_name(f"{output.stem}.{ending}") for ending in endings)]


class AlignedFiles(Format):
    def __init__(self, names: list[str], contents: list[str]):
        """The texts come first. The other files are told apart by what they hold."""
        self._files = [content.rstrip("\n").split("\n") for content in contents]
        for name, lines in zip(names, self._files, strict=True):
            if len(lines) != len(self._files[0]):
                raise RbmError(
                    f"{name}: has {len(lines):,} lines and {names[0]} has {len(self._files[0]):,},"
                    " so they are not aligned"
                )
        self._keys = [
            "text",
            *("tags" if self._holds_tags(x) else "label" for x in self._files[1:]),
        ]
        if len(set(self._keys)) < len(self._keys):
            raise RbmError(
                f"{', '.join(names)}: expected texts, then a tag for each word, a label for each"
                " line, or both"
            )
        self._wording = Wording(
            names[0], [], "text", {"tags": Role.TAGS} if "tags" in self._keys else {}
        )

    def items(self) -> Iterator[Item]:
        for index in range(len(self._files[0])):
            fields = self._fields(index)
            item = Item(index + 1, index, fields["text"], fields.get("label", NO_LABEL).strip())
            yield tagged_item(item, self._wording, fields)

    def write(self, augmented: Augmented, output: Output) -> None:
        for item, new in augmented:
            own = self._fields(item.record)
            rows = [own | self._wording.reworded(own, example.annotated) for example in new]
            for fields in itertools.chain([own] * (not output.new_only), rows):
                for key, stream in zip(self._keys, output.streams, strict=True):
                    stream.write(fields[key] + "\n")

    def _fields(self, index: int) -> Fields:
        return {key: lines[index] for key, lines in zip(self._keys, self._files, strict=True)}

    def _holds_tags(self, lines: list[str]) -> bool:
        rows, texts = ([line.split() for line in x] for x in (lines, self._files[0]))
        fits = [
            len(x) == len(words) for x, words in zip(rows, texts, strict=True) if len(words) > 2
        ]
        return are_tags(rows) or (
            sum(fits) > 0.9 * len(fits) and any("O" in x or "o" in x for x in rows)
        )
