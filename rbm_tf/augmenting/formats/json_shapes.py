"""Finds the lists of examples in a JSON document that is more than one list of records."""

from typing import Any, NamedTuple

from rbm_tf.augmenting.formats import splits
from rbm_tf.augmenting.formats.annotations.roles import TOKEN_NAMES
from rbm_tf.augmenting.formats.annotations.segments import are_segments
from rbm_tf.augmenting.formats.columns import LABEL_NAMES, TEXT_NAMES
from rbm_tf.augmenting.formats.dataset import NO_LABEL
from rbm_tf.data.reading.names import plain

_NAME_KEYS = ("tag", "intent", "intentName", "displayName", "name", "label")
_EXAMPLE_KEYS = (
    *("patterns", "examples", "utterances", "userSays", "trainingPhrases"),
    *("samples", "sampleUtterances", "phrases", "questions", "sentences", "texts", "text"),
    *("pattern", "queries"),
)
_TEXT_COLUMNS = (*TEXT_NAMES, *TOKEN_NAMES, *_EXAMPLE_KEYS, "inputs", "data", "x")
_LABEL_COLUMNS = (
    *LABEL_NAMES,
    "tags",
    "intents",
    "categories",
    "classes",
    "targets",
    "target",
    "y",
)
_WRAPPERS = ("intents", "workspace", "assets", "interactionModel", "languageModel", "data")


class Group(NamedTuple):
    """A list in the document."""

    examples: list[Any]
    label: str | None = None  # None where each example has its own
    is_held_out: bool = False
    takes_marks: bool = False  # since no tool with a schema reads it


def segments_key(example: Any) -> str | None:
    keys = ("data", "parts") if isinstance(example, dict) else ()
    return next((key for key in keys if example.get(key) and are_segments(example[key])), None)


def is_example(node: Any) -> bool:
    """Whether an object is one labelled text, whatever lists it holds."""
    return (
        isinstance(node, dict) and _has(node, TEXT_NAMES, str) and _has(node, LABEL_NAMES, object)
    )


def find_groups(node: Any) -> list[Group]:
    """Empty for a plain list of records, and for a lone one."""
    if isinstance(node, list):
        return _intents(node)
    if not isinstance(node, dict) or _has(node, TEXT_NAMES, str):
        return []
    for shape in (_luis, _splits, _wrapped, _one_intent, _by_label):
        if groups := shape(node):
            # Watson's examples of what no intent means.
            others = node.get("counterexamples")
            return groups + [Group(others or [], NO_LABEL, True)] * _are_examples(others)
    return []


def _luis(node: dict[str, Any]) -> list[Group]:
    is_export = "luis_schema_version" in node or isinstance(node.get("intents"), list)
    return [Group(node["utterances"])] if is_export and _are_records(node.get("utterances")) else []


def _splits(node: dict[str, Any]) -> list[Group]:
    keys = [x for x in node if splits.names_training(x) or splits.names_held_out(x)]
    held_out = [key for key in keys if splits.names_held_out(key) and node[key]]
    if not held_out or not any(map(splits.names_training, keys)):
        return []
    # Intents may be called "train" and "test" too.
    are_intents = len(keys) < sum(map(_are_examples, node.values()))
    groups = []
    for key in keys:
        if not (found := find_groups(node[key])) and _are_records(node[key]):
            found = [Group(node[key], takes_marks=isinstance(node[key][0], dict))]
        elif not found and _are_examples(node[key]) and not are_intents:
            found = [Group(node[key], NO_LABEL)]
        groups += [x._replace(is_held_out=x.is_held_out or key in held_out) for x in found]
    return groups


def _wrapped(node: dict[str, Any]) -> list[Group]:
    return next(filter(None, (find_groups(node.get(key)) for key in _WRAPPERS)), [])


def _intents(nodes: list[Any]) -> list[Group]:
    """`tag` with `patterns`, Watson's `intent` with `examples`, and the like."""
    groups = [group for node in nodes if isinstance(node, dict) for group in _one_intent(node)]
    texts = (node["text"] for node in nodes if isinstance(node, dict) and "text" in node)
    tokens = [x for listed in texts if isinstance(listed, list) for x in listed]
    # Single words under `text` are one example's tokens.
    return [] if tokens and all(len(str(x).split()) == 1 for x in tokens) else groups


def _one_intent(node: dict[str, Any]) -> list[Group]:
    name = next((node[x] for x in _keys(node, _NAME_KEYS) if isinstance(node[x], str | int)), None)
    key = _examples_key(node)
    is_intent = name is not None and key and not _has(node, TEXT_NAMES, str)
    return [Group(node[key], str(name).strip())] if is_intent else []


def _by_label(node: dict[str, Any]) -> list[Group]:
    """Each key is a label. Snips keeps its examples under a further key."""
    lists = {
        label: x.get(_examples_key(x), []) if isinstance(x, dict) else x
        for label, x in node.items()
    }
    filled = {label: examples for label, examples in lists.items() if examples != []}
    are_columns = any(map(_has_columns, (node, *node.values())))
    if are_columns or not all(map(_are_examples, filled.values())):
        return []
    if sum(map(_are_records, node.values())) == 1:  # Their label has a name that we do not know.
        return []
    return [Group(examples, label) for label, examples in filled.items()]


def _has_columns(node: Any) -> bool:
    """Whether it has a list of texts beside a list of their labels, which must stay as long."""
    if not isinstance(node, dict):
        return False
    texts, labels = (
        {len(node[key]) for key in _keys(node, names) if isinstance(node[key], list)}
        for names in (_TEXT_COLUMNS, _LABEL_COLUMNS)
    )
    return bool(texts & labels)


def _examples_key(node: dict[str, Any]) -> str:
    return next((key for key in _keys(node, _EXAMPLE_KEYS) if _are_examples(node[key])), "")


def _keys(node: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    """Those with these names, however they are spelled, in the names' order."""
    spelled = {plain(key): key for key in node}
    return [spelled[name] for name in map(plain, names) if name in spelled]


def _are_examples(value: Any) -> bool:
    """Whether it is a list of examples that have no label of their own."""
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict) and not segments_key(first):
        return _has(first, TEXT_NAMES, str) and not _has(first, LABEL_NAMES, object)
    return isinstance(first, str | dict)


def _are_records(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict | list) and not segments_key(first)


def _has(node: dict[str, Any], names: tuple[str, ...], kind: type) -> bool:
    return any(plain(key) in names and isinstance(value, kind) for key, value in node.items())
