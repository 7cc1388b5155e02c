"""Which fields of a record hold what: the same for a table's rows, JSON and records in memory."""

import re
from typing import Any

from rbm_tf.augmenting.entities import TYPE_KEYS
from rbm_tf.augmenting.formats import splits
from rbm_tf.augmenting.formats.annotations import cells, roles, tags, tokens
from rbm_tf.augmenting.formats.annotations.offsets import entities_in
from rbm_tf.augmenting.formats.annotations.roles import Fields, Role
from rbm_tf.augmenting.formats.annotations.wording import Wording
from rbm_tf.augmenting.formats.columns import LABEL_NAMES, TEXT_NAMES
from rbm_tf.augmenting.formats.dataset import NO_LABEL, SCORE_MARK, SOURCE_MARK, Item, NewExample
from rbm_tf.augmenting.markup import without_markup
from rbm_tf.data.reading import contents
from rbm_tf.data.reading.json_records import as_cell
from rbm_tf.data.reading.names import names_an_id, plain
from rbm_tf.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.reading.table import NotText, excerpt
from rbm_tf.errors import RbmError

# A record may spread one entity over its own fields, which are gathered under this key.
_SPREAD = "\0entity"
_SPREAD_NAME = re.compile(
    rf"(?i)start|end|stop|begin|offset|^(length|value|{'|'.join(TYPE_KEYS)})$"
)
# Where the sentence is in a recording or a book.
_OTHER_UNIT = re.compile("(?i)time|sec|frame|date|day|line|page|turn|_m?s$")


def fields_of(record: Any) -> Fields:
    """A record that is an array has positions for keys."""
    if isinstance(record, list):
        return dict(enumerate(record))
    return record if isinstance(record, dict) else {}


def names_in(sample: list[Fields]) -> dict[Any, str]:
    return {key: key if isinstance(key, str) else "" for fields in sample for key in fields}


class Layout:
    """Goes by `options`, then by the fields' names, then by what the sample holds in them.

    With `label`, all records have that one, and no field is searched for it. In a table, single
    words beside single words are not taken for texts: they may be tokens with their tags.
    """

    def __init__(
        self,
        name: str,
        names: dict[Any, str],
        sample: list[Fields],
        options: ReadOptions = DEFAULT_OPTIONS,
        label: str | None = None,
        is_table: bool = False,
    ):
        self._names, self._sample, self._given_label = names, sample, label
        self.mark_key, self.score_key = self._named(SOURCE_MARK), self._named(SCORE_MARK)
        self._split_keys = [key for key in names if splits.is_split_field(names[key])]
        text, self._label = self._named(*TEXT_NAMES), None
        cause = "cannot tell which columns hold the text and the label"
        if options.columns:
            options.applied.add("columns")
            text, self._label = map(self._chosen, options.columns)
            cause = f"--columns={','.join(options.columns)} does not name two of its columns"
        elif text is None:
            text = self._unnamed_text()
            text = self._of_two(is_table) if text is None else text
        text = self._plain_copy(text)
        self._spread = [x for x in names if x != text and _SPREAD_NAME.search(names[x])]
        self._spread = [x for x in self._spread if not _OTHER_UNIT.search(names[x])]
        sample = list(map(self._gathered, sample))
        found = roles.find_roles({**names, _SPREAD: ""}, sample, text)
        if not options.columns and label is None:
            self._label = self._find_label(text, found)
        if found.get(self._label) is Role.TAGS:
            self._label, self._given_label = None, NO_LABEL
        if text is None or text == self._label or (self._label, self._given_label) == (None, None):
            shown = [x or self._first(key) for key, x in list(names.items())[:10]]
            listed = ", ".join(f"{i} ({excerpt(cell)})" for i, cell in enumerate(shown, 1))
            raise RbmError(
                f"{name}: {cause}; pass --columns=TEXT,LABEL by name or number. The columns are"
                f" {listed or 'none'}"
            )
        self._split_keys = [key for key in self._split_keys if key != self._label]
        self._text, self._spread = text, self._spread if _SPREAD in found else []
        found = {key: role for key, role in found.items() if key != self._label}
        self._wording = Wording(name, sample, text, found)

    def item(self, number: int, record: Any, fields: Fields) -> Item:
        label, mark = fields.get(self._label), fields.get(self.mark_key, fields.get(SOURCE_MARK))
        item = Item(
            number,
            record,
            self._usable_text(fields),
            self._given_label or as_cell(label).strip(),
            is_marked=bool(as_cell(mark or None).strip()),
            fault="with a label that has parts" * _has_parts(label),
            is_held_out=any(
                splits.holds_out(self._names[x], fields.get(x)) for x in self._split_keys
            ),
        ).checked()
        if item.fault or item.is_held_out:
            return item
        try:
            return item._replace(entities=self._wording.read(self._gathered(fields)).entities)
        except ValueError as fault:
            return item._replace(fault=str(fault))

    def reworded(self, fields: Fields, new: NewExample) -> Fields:
        """The fields in which a new example differs from its source."""
        gathered = self._gathered(fields)
        changed = self._wording.reworded(gathered, new.annotated)
        for name, value in changed.pop(_SPREAD, {}).items():
            if (key := self._named(name)) in fields and value != gathered[_SPREAD].get(name):
                changed[key] = cells.spelled_like(fields[key], value)
        return changed

    def _usable_text(self, fields: Fields) -> str:
        text, value = self._wording.text(fields), fields.get(self._text)
        return "" if any(isinstance(x, NotText) for x in (value, text)) else text

    def _gathered(self, fields: Fields) -> Fields:
        entity = {self._names[key]: _as_offset(fields.get(key)) for key in self._spread}
        return {**fields, _SPREAD: entity} if entities_in(entity) else fields

    def _named(self, *candidates: str, among: list[Any] | None = None) -> Any:
        keys = list(self._names) if among is None else among
        return next(
            (k for x in candidates for k in keys if plain(self._names[k]) == plain(x)), None
        )

    def _chosen(self, column: str) -> Any:
        if column.isdecimal() and 0 < int(column) <= len(self._names):
            return list(self._names)[int(column) - 1]
        return self._named(column)

    def _cells(self, key: Any) -> list[str]:
        return [cell for x in self._sample if (cell := as_cell(x.get(key))).strip()]

    def _first(self, key: Any) -> str:
        return next(iter(self._cells(key)), "")

    def _candidates(self) -> list[Any]:
        taken = (self.mark_key, self.score_key, *self._split_keys)
        return [key for key in self._names if key not in taken and self._cells(key)]

    def _unnamed_text(self) -> Any:
        """MASSIVE's `utt`; or what a field of tokens spells, or that field; or the wordiest."""
        key = self._named("utt", *roles.TOKEN_NAMES)
        listed = [cells.as_list(fields.get(key)) for fields in self._sample]
        if not any(len(x) > 1 for x in listed):  # It counts or numbers something.
            return self._wordiest()
        for other in self._candidates() if plain(self._names[key]) in roles.TOKEN_NAMES else ():
            texts = [as_cell(fields.get(other)) for fields in self._sample]
            if other != key and 2 * sum(map(bool, map(tokens.aligned, listed, texts))) > len(texts):
                return other
        return key

    def _wordiest(self) -> Any:
        """The one column of sentences, if no other is as varied. A label may be several words."""
        varied = [
            key
            for key in self._candidates()
            if key != self._named(*LABEL_NAMES)
            and contents.holds_sentences(column := self._cells(key), DEFAULT_OPTIONS)
            and len(set(column)) > 0.8 * len(column)
            and not tags.are_tags(map(cells.as_list, column))
        ]
        varied = list(dict.fromkeys(map(self._plain_copy, varied)))
        return varied[0] if len(varied) == 1 else None

    def _of_two(self, is_table: bool) -> Any:
        """Of a text and a label, the text is first, unless the other has more words."""
        keys = self._candidates()
        for text, label in (keys, keys[::-1]) if len(keys) == 2 else ():
            texts, labels = self._cells(text), self._cells(label)
            words, label_words = (max(len(x.split()) for x in column) for column in (texts, labels))
            is_first = text == keys[0] and not is_table and not self._names[text]
            if (
                words + is_first > label_words
                and len(set(texts)) >= len(set(labels))
                and text != self._named(*LABEL_NAMES)
                and not (contents.scores(texts) or tags.are_tags(map(cells.as_list, texts)))
                and not contents.holds_sentences(labels, DEFAULT_OPTIONS)
            ):
                return text
        return None

    def _plain_copy(self, key: Any) -> Any:
        """The field that has this one's text without its markup, or else this one."""
        marked = [as_cell(fields.get(key)) for fields in self._sample]
        if any(without_markup(text)[1] for text in marked):
            for other in self._names:
                if roles.holds_marked_copy(marked, [as_cell(x.get(other)) for x in self._sample]):
                    return other
        return key

    def _find_label(self, text: Any, found: dict[Any, Role]) -> Any:
        # Entities that stand for the label are refused, record by record.
        free = [key for key in self._names if found.get(key) in (None, Role.ENTITIES)]
        if (label := self._named(*LABEL_NAMES, among=free)) is not None:
            return label
        others = [key for key in self._candidates() if key != text and key not in found]
        if not others and not found:  # A `dataset` or a `set` may be the class.
            others = [
                x for x in self._split_keys if not any(map(splits.names_training, self._cells(x)))
            ]
        ids = [
            x for x in others if contents.holds_ids(self._cells(x)) or names_an_id(self._names[x])
        ]
        if others == ids and set(found.values()) - {Role.TOKENS}:
            self._given_label = NO_LABEL
        elif len(others) == 1 and not contents.holds_ids(self._cells(others[0])):
            return others[0]
        return None


def _as_offset(value: Any) -> Any:
    """A table has text, and pandas makes floats of a column with gaps."""
    whole = re.fullmatch(r"\s*(\d{1,9})(\.0)?\s*", str(value))
    return int(whole[1]) if whole else value


def _has_parts(label: Any) -> bool:
    """A list of names is several labels. Anything deeper is an annotation, maybe with offsets."""
    return any(isinstance(x, dict | list) for x in (label if isinstance(label, list) else [label]))
