"""Paraphrase generation with deep reinforcement learning.

  rbm prepare    split pair files into training, validation and test sets
  rbm train      train a model, or resume its training
  rbm decode     paraphrase sentences
  rbm augment    add paraphrases to labelled examples
  rbm score      rate how likely pairs are to mean the same
  rbm evaluate   measure a model, or another system's output, against references
  rbm sheets     write blind rating sheets, for people to judge several systems' outputs
  rbm ratings    report means, agreement and t-tests from the filled sheets
  rbm export     write a SavedModel for TF Serving
  rbm standalone copy a model's pretrained bases into it, for a machine with no network

`rbm VERB --help` describes each. To begin: rbm decode "How far is Earth from the Sun?"
"""

import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from absl import flags
from tqdm import tqdm

from rbm_tf.cli import version
from rbm_tf.errors import RbmError

VERBS = (
    "prepare",
    "train",
    "decode",
    "augment",
    "score",
    "evaluate",
    "sheets",
    "ratings",
    "export",
    "standalone",
)
_HELP = {"-h", "-help", "--help", "--helpfull", "--helpshort", "help"}
_BAD_INPUT = 2


def main(argv: Sequence[str] | None = None) -> None:
    """Runs `rbm` with `argv`, the words after the program's name, and exits."""
    argv = sys.argv[1:] if argv is None else argv
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # oneDNN prints a notice at any log level. Training keeps it, to round as `rbm_tf.train` does.
    if "train" not in argv[:1]:
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.exit(run(argv))


def run(argv: Sequence[str]) -> int:
    """Runs one command, and returns its exit status."""
    logger = logging.getLogger("rbm_tf")
    handler, level, propagate = _StderrHandler(), logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        _dispatch(argv)
        sys.stdout.flush()
    except (RbmError, flags.Error) as error:
        print(f"rbm: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except OSError as error:
        # Python would otherwise fail once more as it flushes stdout on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            return 128 + signal.SIGPIPE
        print(f"rbm: {error}", file=sys.stderr)
        return 1
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate
    return 0


def _dispatch(argv: Sequence[str]) -> None:
    verb, *words = argv or ["--help"]
    if verb in _HELP:
        print(__doc__, end="")
        return
    if verb == "--version":
        for line in version.lines():
            print(line, flush=True)
        return
    if verb not in VERBS:
        raise RbmError(f"no command {verb!r}; choose from {', '.join(VERBS)}")
    command = importlib.import_module(f"rbm_tf.cli.{verb}")
    flag_values = flags.FlagValues()
    command.define_flags(flag_values)
    before_separator = words[: words.index("--")] if "--" in words else words
    if (_HELP - {"help"}).intersection(before_separator):
        print(command.__doc__)
        print(_describe(flag_values))
        return
    _, *arguments = flag_values([f"rbm {verb}", *words])
    if arguments and not getattr(command, "TAKES_ARGUMENTS", False):
        raise RbmError(f"{verb} takes only flags, not {arguments[0]!r}; see rbm {verb} --help")
    command.run(flag_values, arguments)


def _describe(flag_values: flags.FlagValues) -> str:
    lines = ["Flags:"]
    for name in flag_values:
        flag = flag_values[name]
        usage = " ".join(flag.help.split()).partition("; repeat this option")[0]
        if flag.default not in (None, [], False):
            usage += f" (default: {flag.default})"
        label = f"  --[no]{name}" if flag.boolean else f"  --{name}"
        lines.append(flags.text_wrap(usage, 100, " " * 18, f"{label:<17} "))
    return "\n".join(lines)


class _StderrHandler(logging.Handler):
    """Writes above a progress bar rather than through it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), file=sys.stderr)
