"""Importing TensorFlow without the notices that its libraries print as they load.

They are written to file descriptor 2 before the log level is read, so no setting hides them short
of turning oneDNN off.
"""

import contextlib
import importlib
import os
import subprocess
import sys
from collections.abc import Iterator

_FATAL_ONLY = 3
_NO_FAILURE = b"\0no failure\0\n"

# Holds what it reads. Told that nothing failed, it passes on all but absl's banner and its lines
# below FATAL; if its input just ends, it passes on everything.
_FILTER = rf"""
import re, sys
noise = re.compile(rb"WARNING: All log messages before absl::|[IWE]\d{{4}} [\d:.]+ +\d+ \S+:\d+\] ")
held = []
for line in sys.stdin.buffer:
    held.append(line.removesuffix({_NO_FAILURE!r}))
    if held[-1] != line:
        held = [line for line in held if not noise.match(line)]
        break
sys.stderr.buffer.writelines(held)
"""


def import_tensorflow_quietly() -> None:
    """Imports TensorFlow, and starts neither its eager context nor any device.

    With TF_CPP_MIN_LOG_LEVEL below 3, or if the import fails, nothing is hidden.
    """
    level = os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", str(_FATAL_ONLY))
    is_quiet = level.isdecimal() and int(level) >= _FATAL_ONLY
    is_needed = "tensorflow" not in sys.modules and sys.stderr is not None
    with _filtered_stderr() if is_quiet and is_needed else contextlib.nullcontext():
        importlib.import_module("tensorflow")


@contextlib.contextmanager
def _filtered_stderr() -> Iterator[None]:
    # A process, not a file or a thread: TensorFlow aborts on a CPU that lacks an instruction, and
    # its last words must outlive it. In a session of its own, so that Ctrl-C passes it by.
    command = [sys.executable, "-I", "-S", "-c", _FILTER]
    with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, start_new_session=True) as job:
        assert job.stdin is not None
        sys.stderr.flush()
        real_stderr = os.dup(2)
        ending = _NO_FAILURE
        try:
            os.dup2(job.stdin.fileno(), 2)
            yield
        except Exception:
            ending = b""
            raise
        finally:
            sys.stderr.flush()
            os.dup2(real_stderr, 2)
            os.close(real_stderr)
            job.stdin.write(ending)
