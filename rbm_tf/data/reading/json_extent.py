"""Finds where a long JSON value ends without parsing it, which takes many times its size."""

import numpy as np

_NOT_MARKS = bytes(set(range(256)) - set(b'"[]{}'))
# What each mark adds to the depth, as a signed byte.
_STEPS = bytes.maketrans(b'"[{]}', b"\x00\x01\x01\xff\xff")


class Extent:
    """Follows the quotes and brackets of one string, array or object, a block at a time."""

    def __init__(self) -> None:
        self._depth, self._is_quoted, self._backslash = 0, False, b""

    def ends_in(self, block: bytes) -> bool:
        if b"\\" in (block := self._backslash + block):
            block = block.replace(b"\\\\", b"").replace(b'\\"', b"")
        self._backslash = b"\\" * block.endswith(b"\\")
        steps = np.frombuffer(block.translate(_STEPS, _NOT_MARKS), np.int8)
        if not steps.size:
            return False
        if self._is_quoted or not steps.all():
            outside = np.logical_xor.accumulate(steps == 0) == self._is_quoted
            steps, self._is_quoted = steps * outside, not outside[-1]
            if not self._depth and not steps[0]:  # The value is a string.
                return bool(outside.any())
        depths = np.cumsum(steps, dtype=np.int32) + self._depth
        self._depth = int(depths[-1])
        return bool(depths.min() <= 0)
