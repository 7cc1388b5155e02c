"""Rasa's older NLU data in Markdown: `## intent:name`, and an example on each line below."""

import re
from collections.abc import Iterator

from rbm_tf.augmenting.formats.dataset import Augmented, Format, Item, Output

_SECTION = re.compile(r"\s*##+\s*(intent|synonym|regex|lookup)\s*:(.+)")
_COMMENT = re.compile(r"<!--.*?(?:--!*>|\Z)", re.DOTALL)
# A line goes on for as long as a comment in it does.
_LINE = re.compile(rf"(?:{_COMMENT.pattern}|[^\n])*+\n?", re.DOTALL)
_EXAMPLE = re.compile(r"(\s*[-*+]\s*)(.*)")


class RasaMarkdown(Format):
    suffixes = (".md",)

    @staticmethod
    def fits(lines: list[str]) -> bool:
        return any(map(_SECTION.match, lines))

    def __init__(self, content: str):
        self._lines = _LINE.findall(content)

    def items(self) -> Iterator[Item]:
        """An item's record is the place of its line, and its bullet."""
        intent, number = "", 1
        for place, whole in enumerate(self._lines):
            line = _COMMENT.sub("", whole).rstrip()
            if re.match(r"\s*##.+:", line):
                section = _SECTION.match(line)
                intent = section[2].strip() if section and section[1] == "intent" else ""
            elif intent and (example := _EXAMPLE.match(line)):
                yield Item(number, [place, example[1]], example[2], intent).checked()
            number += whole.count("\n")

    def write(self, augmented: Augmented, output: Output) -> None:
        done, intent = 0, None
        for item, new in augmented:
            place, bullet = item.record
            if not output.new_only:
                output.stream.writelines(self._lines[done : place + 1])
                done = place + 1
            elif new and item.label != intent:
                output.stream.write("\n" * (intent is not None) + f"## intent:{item.label}\n")
                intent = item.label
            output.stream.writelines(f"{bullet}{example.text}\n" for example in new)
        if not output.new_only:
            output.stream.writelines(self._lines[done:])
