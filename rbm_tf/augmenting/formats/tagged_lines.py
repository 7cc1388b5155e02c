"""An example on each line, with its tags: ATIS's `BOS … EOS`, tags and intent, and its kin."""

import re
from collections.abc import Iterator

from rbm_tf.augmenting.formats.annotations.frames import framed_tags, framed_words
from rbm_tf.augmenting.formats.annotations.roles import Fields, Role
from rbm_tf.augmenting.formats.annotations.tags import is_tag
from rbm_tf.augmenting.formats.annotations.wording import Wording
from rbm_tf.augmenting.formats.dataset import NO_LABEL, Augmented, Format, Item, Output

_JOINED = re.compile(r"(\S+)([:/|])(O|[BIMESLU]-\S+)")


class TaggedLines(Format):
    suffixes = (".txt", ".tsv")

    @staticmethod
    def fits(lines: list[str]) -> bool:
        """A table with a header is not one, unless it has ATIS's BOS."""
        lines = [line for line in lines if line.strip()]
        counts = [[len(x.split()) for x in _Line(line).fields.values()] for line in lines]
        fitting = [index for index, (words, tags) in enumerate(counts) if tags == words > 0]
        if 2 * len(fitting) <= len(lines) or not any(counts[i][0] > 1 for i in fitting):
            return False
        has_header = any("\t" in lines[i] and not counts[i][1] for i in range(fitting[0]))
        return not has_header or "BOS " in lines[fitting[0]]

    def __init__(self, name: str, lines: Iterator[str]):
        self._lines, self._wording = lines, Wording(name, [], "text", {"tags": Role.TAGS})

    def items(self) -> Iterator[Item]:
        for number, text in enumerate(self._lines, 1):
            if text.strip():
                line = _Line(text)
                item = Item(number, text, line.fields["text"], line.label or NO_LABEL)
                yield tagged_item(item, self._wording, line.fields)

    def write(self, augmented: Augmented, output: Output) -> None:
        for item, new in augmented:
            line = _Line(item.record)
            lines = [line.having(self._wording.reworded(line.fields, x.annotated)) for x in new]
            output.stream.writelines(
                x + "\n" for x in [item.record] * (not output.new_only) + lines
            )


def tagged_item(item: Item, wording: Wording, fields: Fields) -> Item:
    """The item with its entities, or with why it has none."""
    if item.checked().fault:
        return item.checked()
    if not fields.get("tags", True):
        return item._replace(fault="with no tags")
    try:
        return item._replace(entities=wording.read(fields).entities)
    except ValueError as fault:
        return item._replace(fault=str(fault))


class _Line:
    """Either `words<tab>tags`, with the intent after the tags or in a cell of its own, or
    `word:tag word:tag <=> intent`.
    """

    def __init__(self, line: str):
        self._cells = re.split(r"(\t| <=> )", line)
        split = [cell.split() for cell in self._cells]
        filled = [index for index, cell in enumerate(split) if cell and index % 2 == 0]
        self.fields, self.label, self._joint = {"text": line, "tags": ""}, "", ""
        joined = [i for i in filled if all(map(_JOINED.fullmatch, split[i]))]
        tagged = [i for i in filled if all(map(is_tag, split[i][:-1] or split[i]))]
        if joined:
            self._text = self._tags = joined[0]
            found = [x.groups() for x in map(_JOINED.fullmatch, split[self._text]) if x]
            words, joints, tags = map(list, zip(*found, strict=True))
            self._joint = joints[0]
        elif tagged and len(filled) > 1:
            self._tags = max(tagged, key=lambda i: (sum(map(is_tag, split[i])), i))
            rest = (i for i in filled if i != self._tags)
            self._text = max(rest, key=lambda i: (len(split[i]), not split[i][0].isdecimal()))
            words, tags = self._without_frames(split[self._text], split[self._tags])
        else:
            return
        others = [self._cells[i].strip() for i in filled if i not in (self._text, self._tags)]
        self.label = self.label or next(
            (x for x in others if not x.isdecimal()), "".join(others[-1:])
        )
        self.fields = {"text": " ".join(words), "tags": " ".join(tags)}

    def having(self, fields: Fields) -> str:
        cells = self._cells.copy()
        if self._joint:
            pairs = zip(fields["text"].split(), fields["tags"].split(), strict=True)
            cells[self._text] = " ".join(map(self._joint.join, pairs))
        else:
            for index, key in (self._text, "text"), (self._tags, "tags"):
                cells[index] = " ".join(self._frames[key].around([fields[key]]))
        return "".join(cells)

    def _without_frames(self, words: list[str], tags: list[str]) -> tuple[list[str], list[str]]:
        has_intent, text = not is_tag(tags[-1]), framed_words(words)
        self.label = tags[-1] * has_intent
        self._frames = {"text": text, "tags": framed_tags(tags, text, has_intent)}
        return text.inner, self._frames["tags"].inner
