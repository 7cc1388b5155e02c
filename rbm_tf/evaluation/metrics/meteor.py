"""METEOR 1.5, by the reference Java program that the pycocoevalcap package carries."""

import contextlib
import importlib.util
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from rbm_tf.errors import RbmError

# The protocol is UTF-8 with decimal points, whatever the user's locale.
_JAVA_OPTIONS = ("-Xmx2G", "-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US")
_METEOR_OPTIONS = ("-", "-", "-stdio", "-l", "en", "-norm")


def require_meteor() -> None:
    """Raises at once if METEOR's jar or Java is missing, without starting either."""
    _command()


class Meteor:
    """A running scorer. It takes seconds to load its tables, so one serves many corpora.

    with Meteor() as meteor:
        meteor.score(["a cat sat"], [["the cat sat"]])
    """

    def __init__(self) -> None:
        command = _command()
        # A file, because a pipe that nobody reads would fill up and block Java.
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            self._stderr.close()
            raise RbmError(f"METEOR cannot start {command[0]}: {error.strerror}") from error
        # Subsets of one corpus share their sentences, and aligning those is the slow part.
        self._statistics: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._process.communicate()
        self._stderr.close()

    def score(self, hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> float:
        """Returns corpus METEOR, 0 to 100. `references[i]` lists the references of row i."""
        rows = [self._align(h, r) for h, r in zip(hypotheses, references, strict=True)]
        return self._evaluate(rows)

    def weighted_scores(
        self, hypotheses: Sequence[str], references: Sequence[Sequence[str]], counts: np.ndarray
    ) -> np.ndarray:
        """The `score` [corpora] of corpora that hold each row `counts` [corpora, rows] times."""
        rows = [self._align(h, r).split() for h, r in zip(hypotheses, references, strict=True)]
        table = np.array(rows, float)
        # In a corpus, METEOR counts no chunk for a row that matches from end to end.
        lengths, chunks, matched = table[:, :2], table[:, -3], table[:, -2:]
        chunks[(chunks == 1) & (matched == lengths).all(axis=1)] = 0
        return np.array([self._evaluate([" ".join(map(str, total))]) for total in counts @ table])

    def _evaluate(self, rows: Sequence[str]) -> float:
        # The answer is a line for each row and then one for the corpus.
        return 100 * self._ask(" ||| ".join(["EVAL", *rows]), lines=len(rows) + 1)[0]

    def _align(self, hypothesis: str, references: Sequence[str]) -> str:
        """Returns one row's match counts, as EVAL takes them."""
        request = " ||| ".join(["SCORE", *map(_field, references), _field(hypothesis)])
        if request not in self._statistics:
            self._statistics[request] = " ".join(map(str, self._ask(request, lines=1)))
        return self._statistics[request]

    def _ask(self, request: str, lines: int) -> list[float]:
        """Sends one line, and returns the numbers on the last of the `lines` that answer it."""
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin and stdout
        with contextlib.suppress(OSError):  # If Java has died, the empty answer shows it.
            print(request, file=stdin, flush=True)
        answer = [stdout.readline() for _ in range(lines)][-1]
        with contextlib.suppress(ValueError):
            if numbers := [float(word) for word in answer.split()]:
                return numbers
        self._stderr.seek(0)
        complaint = (answer + self._stderr.read().decode(errors="replace")).strip()
        cause = complaint.splitlines()[0] if complaint else "it gave no answer"
        raise RbmError(f"METEOR's Java program failed: {cause}")


def _field(text: str) -> str:
    """Keeps text from ending its field or line. METEOR splits at every "|" in any case."""
    return " ".join(text.replace("|", " | ").split())


def _command() -> list[str]:
    package = importlib.util.find_spec("pycocoevalcap")
    folders = package.submodule_search_locations if package else None
    jars = (Path(folder, "meteor", "meteor-1.5.jar") for folder in folders or ())
    jar = next((path for path in jars if path.is_file()), None)
    if jar is None:
        raise RbmError('METEOR needs the "meteor" extra: in the checkout, pip install ".[meteor]"')
    java = shutil.which("java")
    if java is None:
        raise RbmError("METEOR needs Java, and there is no `java` on PATH")
    return [java, *_JAVA_OPTIONS, "-jar", str(jar), *_METEOR_OPTIONS]
