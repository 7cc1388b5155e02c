"""Tells from a file's first records which of their fields depend on the wording, and how."""

import enum
import re
from typing import Any

from rbm_tf.augmenting.formats.annotations import cells, tags, tokens
from rbm_tf.augmenting.formats.annotations.offsets import Offsets, Text, entities_in, is_typed
from rbm_tf.augmenting.markup import without_markup
from rbm_tf.data.reading.json_records import as_cell
from rbm_tf.data.reading.names import plain

ENTITY_NAMES = ("entities", "spans", "slots")
TOKEN_NAMES = ("tokens", "words", "seqin")
_MARKED_NAME = re.compile("annot|tagged|markup|parse|logicalform")
_PLACED_NAME = re.compile("entit|slot|span|mention|position")
_TAG_NAME = re.compile("ner|slot|tag|label|bio|iob")
_GRAMMAR_NAME = re.compile("^[ux]?pos(tags?)?$|lemma|chunk")

Fields = dict[Any, Any]


class Role(enum.Enum):
    TOKENS = enum.auto()
    MARKED = enum.auto()  # the text again, with its entities marked inline
    TAGS = enum.auto()
    ENTITIES = enum.auto()  # with offsets, or only quoted
    PER_TOKEN = enum.auto()  # anything else that each token has, which a new one cannot get


def text_of(value: Any, is_listed: bool) -> str:
    """A text may be given as the list of its tokens."""
    if is_listed:
        return " ".join(map(tokens.word_of, cells.as_list(value)))
    return "" if isinstance(value, list | dict) else as_cell(value)


def holds_tokens(values: list[Any]) -> bool:
    """Whether most of a column's values are lists of single words."""
    lists = [x for x in map(cells.parsed, values) if isinstance(x, list) and x]
    found = [tokens.word_of(token) for listed in lists for token in listed]
    return 2 * len(lists) > len(values) and _most([len(x.split()) == 1 for x in found])


def holds_marked_copy(values: list[Any], texts: list[str]) -> bool:
    for value, text in zip(values, texts, strict=True):
        bare, marks = without_markup(value) if isinstance(value, str) else ("", [])
        if marks and tokens.aligned(bare.split(), text):
            return True
    return False


def find_roles(names: dict[Any, str], sample: list[Fields], text_key: Any) -> dict[Any, Role]:
    """A text that is a list of tokens has a role itself."""
    is_listed = holds_tokens([x[text_key] for x in sample if x.get(text_key)])
    rows = [(x, text) for x in sample if (text := text_of(x.get(text_key), is_listed)).strip()]
    columns = {key: [(x[key], text, x) for x, text in rows if x.get(key)] for key in names}
    roles = {text_key: Role.TOKENS} if is_listed else {}
    for key, column in columns.items():
        if not roles and key != text_key and _holds_tokens_of(plain(names[key]), column):
            roles[key] = Role.TOKENS
    token_key = next(iter(roles), None)
    for key, column in columns.items():
        if key not in (text_key, token_key) and column:
            values, texts, records = map(list, zip(*column, strict=True))
            listed = texts if token_key is None else [x.get(token_key) for x in records]
            counts = [len(cells.as_list(x)) for x in listed]
            role = _role(plain(names[key]), values, texts, counts, token_key is not None)
            roles |= {key: role} if role else {}
        elif key not in (text_key, token_key) and plain(names[key]) in ENTITY_NAMES:
            roles[key] = Role.ENTITIES
    return roles


def _holds_tokens_of(name: str, column: list[tuple[Any, str, Fields]]) -> bool:
    lists = [(cells.as_list(value), text) for value, text, _ in column]
    is_listed = any(isinstance(cells.parsed(value), list) for value, _, _ in column)
    if name in TOKEN_NAMES and holds_tokens([value for value, _, _ in column]):
        return True
    is_likely = "token" in name or name in TOKEN_NAMES or is_listed
    spell_it = [bool(tokens.aligned(listed, text)) for listed, text in lists]
    return is_likely and any(len(listed) > 1 for listed, _ in lists) and _most(spell_it)


def _role(
    name: str, values: list[Any], texts: list[str], counts: list[int], has_tokens: bool
) -> Role | None:
    lists = list(map(cells.as_list, values))
    if tags.are_tags(lists):
        return Role.PER_TOKEN if tags.are_chunks(lists) else Role.TAGS
    if holds_marked_copy(values, texts):
        return Role.MARKED
    if _MARKED_NAME.search(name) and _most(list(map(_repeats, values, texts))):
        return Role.MARKED
    each = [x for listed in lists for x in listed]
    fits = max(counts) > 1 and _most([len(x) == n for x, n in zip(lists, counts, strict=True)])
    if fits and all(isinstance(x, str | int | float) for x in each):
        # One short record may match its text's length by chance.
        is_sure = has_tokens or len(set(counts)) > 1
        if _GRAMMAR_NAME.search(name):
            return Role.PER_TOKEN
        if "O" in each or (is_sure and _TAG_NAME.search(name) and {0, "0", "o"} & set(each)):
            return Role.TAGS
        if is_sure and isinstance(cells.parsed(values[0]), list):
            return Role.PER_TOKEN
    if name in ENTITY_NAMES or _offsets_fit(name, list(map(cells.parsed, values)), texts):
        return Role.ENTITIES
    return None


def _offsets_fit(name: str, values: list[Any], texts: list[str]) -> bool:
    """Whether a column holds entities with a place in the text, and a type or a telling name."""
    sample = [(x, Text(text, tokens.words(text))) for x, text in zip(values, texts, strict=True)]
    offsets = Offsets(None, sample)
    entities = [(x, text) for value, text in sample for x in entities_in(value)]
    is_named = bool(_PLACED_NAME.search(name))
    return _most([(is_named or is_typed(x)) and offsets.fits(x, text) for x, text in entities])


def _repeats(value: Any, text: str) -> bool:
    own = re.findall(r"\w+", text.lower())
    return isinstance(value, str) and set(own) <= set(re.findall(r"\w+", value.lower()))


def _most(verdicts: list[bool]) -> bool:
    return sum(verdicts) > 0.7 * len(verdicts)
