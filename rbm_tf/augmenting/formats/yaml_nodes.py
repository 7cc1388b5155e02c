"""YAML as nodes, which know their place in the text, so that a file can grow and else stay as is.

As a node, an intent called `yes` also stays that word.
"""

import copy
import re
import sys
import textwrap

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from rbm_tf.config.yaml_limits import LimitedLoader, LimitError
from rbm_tf.errors import RbmError

# The top-level lines that close a file's part: blank ones, and comments on what follows.
_CLOSING_LINES = re.compile(r"(?:^(?:#.*|[ \t]*)(?:\n|\Z))*\Z", re.MULTILINE)


def documents(name: str, content: str) -> list[Node]:
    try:
        return list(yaml.compose_all(content, LimitedLoader))
    except LimitError as error:
        raise RbmError(f"{name}: {error}") from None
    except yaml.YAMLError as error:
        raise RbmError(f"{name}: not valid YAML: {' '.join(str(error).split())}") from None


def appended(content: str, target: SequenceNode, nodes: list[Node]) -> tuple[int, str]:
    """Where to insert what into `content`, which ends a line, for a list to gain these nodes."""
    if target.flow_style:
        more = "".join(", " + serialized(x, content).strip() for x in nodes)
        return target.value[-1].end_mark.index, more
    start, end = (content.rfind("\n", 0, x.index) + 1 for x in (target.start_mark, target.end_mark))
    closing = _CLOSING_LINES.search(content, start, end)
    dash = re.compile(r"^( *)-", re.MULTILINE).search(content, start)
    assert closing and dash
    return closing.start(), textwrap.indent(serialized(sequence(nodes), content), dash[1])


def inserted(content: str, insertions: list[tuple[int, str]]) -> str:
    parts, done = [], 0
    for place, text in sorted(insertions):
        parts += [content[done:place], text]
        done = place
    return "".join(parts) + content[done:]


def serialized(node: Node, content: str) -> str:
    """With no anchor that `content` has. Each earlier run left that longer."""
    dumper = type("Dumper", (yaml.SafeDumper,), {"ANCHOR_TEMPLATE": f"at{len(content)}_%d"})
    return yaml.serialize(node, Dumper=dumper, allow_unicode=True, width=sys.maxsize)


def fields(node: Node | None) -> dict[str, Node]:
    return {text_of(key): x for key, x in node.value} if isinstance(node, MappingNode) else {}


def text_of(node: Node | None) -> str:
    return node.value.strip() if isinstance(node, ScalarNode) else ""


def scalar(value: str | float) -> Node:
    if isinstance(value, str):
        return ScalarNode("tag:yaml.org,2002:str", value, style='"')
    return ScalarNode("tag:yaml.org,2002:float", f"{value:.4f}")


def sequence(nodes: list[Node]) -> Node:
    return SequenceNode("tag:yaml.org,2002:seq", nodes, flow_style=False)


def mapping(changes: dict[str, Node], base: Node | None = None) -> Node:
    """A copy of `base`, whose keys stay as they are, merges too, with some values set."""
    own = base.value if isinstance(base, MappingNode) else []
    # A node that is written twice would get an anchor.
    pairs = [copy.deepcopy((key, changes.get(text_of(key), x))) for key, x in own]
    for key in [key for key in changes if key not in fields(base)]:
        pairs.append((ScalarNode("tag:yaml.org,2002:str", key), copy.deepcopy(changes[key])))
    return MappingNode("tag:yaml.org,2002:map", pairs, flow_style=False)
