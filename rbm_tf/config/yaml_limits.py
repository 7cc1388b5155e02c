"""A YAML loader that refuses what would exhaust the stack or, through aliases, the memory."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from rbm_tf.errors import RbmError

MAX_ALIASED_VALUES = 1_000_000
# A text counts as one more value for each so many characters.
_VALUE_LENGTH = 100
_KEY_LENGTH = 1024  # The most that YAML allows without a `?`.


class _LimitError(Exception):
    """The message names the row and the limit."""


class _Extent(NamedTuple):
    height: int
    values: int


class LimitedLoader(yaml.SafeLoader):
    """Counts each alias as all that it stands for."""

    max_depth = 50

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
            height, values = self._extents.get(node, _Extent(self.max_depth, 0))
            self._aliased += values
            self._check(row, self._depth + height)
            return node
        if isinstance(node, yaml.ScalarNode):
            self._extents[node] = _Extent(1, 1 + len(node.value) // _VALUE_LENGTH)
            return node
        parts = node.value
        if isinstance(node, yaml.MappingNode):
            parts = [part for pair in parts for part in pair]
        inner = [self._extents[part] for part in parts]
        self._extents[node] = _Extent(
            1 + max((x.height for x in inner), default=0), 1 + sum(x.values for x in inner)
        )
        return node

    # For every token, PyYAML goes through a possible key of each open bracket. The oldest, which is
    # first, is enough.
    def next_possible_simple_key(self) -> int | None:
        return next((key.token_number for key in self.possible_simple_keys.values()), None)

    def stale_possible_simple_keys(self) -> None:
        key = next(iter(self.possible_simple_keys.values()), None)
        if key and (key.line != self.line or self.index - key.index > _KEY_LENGTH):
            super().stale_possible_simple_keys()

    def _check(self, row: int, depth: int) -> None:
        if depth > self.max_depth:
            raise _LimitError(
                f"row {row}: YAML nested deeper than the limit of {self.max_depth} levels"
            )
        if self._aliased > MAX_ALIASED_VALUES:
            raise _LimitError(
                f"row {row}: YAML aliases stand for more than the limit of"
                f" {MAX_ALIASED_VALUES:,} values"
            )


@contextlib.contextmanager
def faults_named(name: str) -> Iterator[None]:
    """Turns whatever loading raises into one line."""
    try:
        yield
    except _LimitError as error:
        raise RbmError(f"{name}: {error}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise RbmError(f"{name}: not valid YAML: {' '.join(str(error).split())}") from None
    except (LookupError, AttributeError, TypeError):  # As PyYAML does on `!!bool maybe`.
        raise RbmError(f"{name}: not valid YAML: a value does not fit its !!tag") from None
