"""A YAML loader that refuses what would exhaust the stack or, through aliases, the memory."""

from typing import Any, NamedTuple

import yaml

MAX_DEPTH = 50
MAX_ALIASED_VALUES = 1_000_000


class LimitError(Exception):
    """The message names the row and the limit."""


class _Extent(NamedTuple):
    height: int
    values: int


class LimitedLoader(yaml.SafeLoader):
    """Counts each alias as all that it stands for."""

    def __init__(self, content: str | bytes):
        super().__init__(content)
        self._depth = self._aliased = 0
        self._extents: dict[yaml.Node, _Extent] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        is_alias, row = self.check_event(yaml.AliasEvent), self.peek_event().start_mark.line + 1
        self._check(row, self._depth + 1)
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if is_alias:
            # A node that holds itself has no extent yet.
            height, values = self._extents.get(node, _Extent(MAX_DEPTH, 0))
            self._aliased += values
            self._check(row, self._depth + height)
            return node
        parts = [] if isinstance(node, yaml.ScalarNode) else node.value
        if isinstance(node, yaml.MappingNode):
            parts = [part for pair in parts for part in pair]
        inner = [self._extents[part] for part in parts]
        self._extents[node] = _Extent(
            1 + max((x.height for x in inner), default=0), 1 + sum(x.values for x in inner)
        )
        return node

    def _check(self, row: int, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise LimitError(f"row {row}: YAML nested deeper than the limit of {MAX_DEPTH} levels")
        if self._aliased > MAX_ALIASED_VALUES:
            raise LimitError(
                f"row {row}: YAML aliases stand for more than the limit of"
                f" {MAX_ALIASED_VALUES:,} values"
            )
