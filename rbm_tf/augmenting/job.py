"""What the user asks of augmenting."""

import dataclasses
import sys
from collections.abc import Collection

from rbm_tf.errors import check_integer
from rbm_tf.inference.options import Options


@dataclasses.dataclass(frozen=True)
class Job:
    options: Options
    keep: list[str]
    target_count: int | None
    skip_labels: Collection[str] = ()
    swap_entities: bool = False
    check: bool = False

    def __post_init__(self) -> None:
        if self.target_count is not None:
            check_integer("target_count", self.target_count, 1, 10**9)

    def room(self, label: str, count: int) -> int:
        """How many new examples a label may get, if it has `count`."""
        return (
            0 if label in self.skip_labels else max((self.target_count or sys.maxsize) - count, 0)
        )
