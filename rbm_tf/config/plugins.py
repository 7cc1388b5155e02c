"""Imports a user's own code, and only where the user has named it."""

import importlib
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from rbm_tf.config.settings import Config, Part
from rbm_tf.errors import RbmError


def import_named(reference: str, origin: str) -> Any:
    """What MODULE:NAME refers to. `origin` opens the message of a failure."""
    module, _, name = reference.partition(":")
    # An installed command does not look in the working directory by itself.
    sys.path.insert(0, str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), name)
    except Exception as error:
        raise RbmError(f"{origin}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.append(sys.path.pop(0))


def named_modules(plugins: Iterable[str]) -> set[str]:
    """The modules of a user's `plugins`, each MODULE or MODULE:CLASS."""
    names = (
        list(plugins) if isinstance(plugins, Iterable) and not isinstance(plugins, str) else [None]
    )
    if not all(isinstance(name, str) for name in names):
        raise RbmError(f"plugins must be a list of module names, not {plugins!r}")
    return {str(name).partition(":")[0] for name in names}


def require_named(
    config: Config, parts: Iterable[Part], modules: Collection[str], directory: Path
) -> None:
    """Refuses a stored config that would import anything but `modules`."""
    for part in parts:
        module = getattr(config, part).plugin
        if module and module not in modules:
            raise RbmError(
                f"{directory}: its {part} is the plug-in {getattr(config, part).architecture};"
                f" if you trust that module, name it with --plugin={module}"
                f" (in Python, plugins=[{module!r}])"
            )
