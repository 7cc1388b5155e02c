"""The one exception that users are expected to catch, and help in wording it."""

import numbers


class RbmError(Exception):
    """A fault that the user can mend: a bad file, setting or model directory.

    The message is one line that names the cause. The command line prints it and exits 2.
    """

    def __str__(self) -> str:
        """One line that can be written out, whatever input it quotes."""
        return " ".join(super().__str__().splitlines()).encode(errors="backslashreplace").decode()


def function_name(function: object) -> str:
    """`module:name` for a user's function or other callable, as messages show it."""
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def check_integer(name: str, value: int, lowest: int, highest: int) -> None:
    """Refuses an argument that is not a whole number within the bounds."""
    if not isinstance(value, numbers.Integral) or not lowest <= value <= highest:
        raise RbmError(f"{name} must be a whole number from {lowest} to {highest}, not {value!r}")
