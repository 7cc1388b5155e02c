"""YAML as nodes, which know their place in the text, so that a file can grow and else stay as is.

As a node, an intent called `yes` also stays that word.
"""

import copy
import itertools
import re
import sys
import textwrap

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from rbm_tf.config.yaml_limits import LimitedLoader, faults_named
from rbm_tf.data.reading.json_scanner import allow_deep_recursion

# The top-level lines that close a file's part: blank ones, and comments on what follows.
_CLOSING_LINE = re.compile(r"#.*|[ \t]*")


class _Loader(LimitedLoader):
    """Takes more nesting than a config may have, since metadata is free in form."""

    max_depth = 200

    def _check(self, row: int, depth: int) -> None:
        super()._check(row, depth)
        if depth > LimitedLoader.max_depth:
            allow_deep_recursion()


def documents(name: str, content: str) -> list[Node]:
    with faults_named(name):
        return list(yaml.compose_all(content, _Loader))


def appended(content: str, target: SequenceNode, nodes: list[Node]) -> tuple[int, str]:
    """Where to insert what into `content`, which ends a line, for a list to gain these nodes."""
    if target.flow_style:
        more = "".join(", " + serialized(x, content).strip() for x in nodes)
        return target.value[-1].end_mark.index, more
    start, end = (content.rfind("\n", 0, x.index) + 1 for x in (target.start_mark, target.end_mark))
    # From the end: a search would go through each run of comments once for every line in it.
    lines = reversed(content[start:end].split("\n")[:-1])
    end -= sum(len(line) + 1 for line in itertools.takewhile(_CLOSING_LINE.fullmatch, lines))
    dash = re.compile(r"^( *)-", re.MULTILINE).search(content, start)
    assert dash
    return end, textwrap.indent(serialized(sequence(nodes), content), dash[1])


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
