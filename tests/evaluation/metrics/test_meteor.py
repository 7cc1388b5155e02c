import contextlib
import importlib.util
import sys

import pytest

from rbm_tf.errors import RbmError
from rbm_tf.evaluation import report
from rbm_tf.evaluation.metrics.meteor import Meteor, require_meteor

needs_jar = pytest.mark.skipif(
    not importlib.util.find_spec("pycocoevalcap"), reason="needs the meteor extra"
)


def formula(precision, recall, chunks, matches):
    """METEOR 1.5 with its English parameters: alpha 0.85, beta 0.2 and gamma 0.6."""
    mean = precision * recall / (0.85 * precision + 0.15 * recall)
    return 100 * mean * (1 - 0.6 * (chunks / matches) ** 0.2)


def test_worked_example(meteor):
    score = meteor.score(["cat dog piano"], [["cat dog volcano river"]])
    assert score == pytest.approx(formula(2 / 3, 2 / 4, chunks=1, matches=2))


def test_counts_are_pooled_over_the_corpus(meteor):
    score = meteor.score(["cat dog piano", ""], [["cat dog volcano"], ["river"]])
    assert score == pytest.approx(formula(2 / 3, 2 / 4, chunks=1, matches=2))


@pytest.mark.parametrize("text", ["a ||| b", "|||", "a ||||| b |", "a\nb\r\nc", "太阳 é"])
def test_text_cannot_break_the_protocol(meteor, text):
    assert meteor.score([text, "cat"], [["piano", text], ["cat"]]) == pytest.approx(100)


def test_a_report_starts_java_once(meteor, monkeypatch):
    starts = []

    def start():
        starts.append(1)
        return contextlib.nullcontext(meteor)

    monkeypatch.setattr(report, "Meteor", start)
    references = [["cat"], ["dog"]]
    rows = report.generation_rows(
        ["piano", "river"], references, {"model": ["cat", "dog"]}, [True, False], meteor=True
    )
    assert [row.scores["meteor"] for row in rows] == pytest.approx([0, 100] * 3)
    assert len(starts) == 1


def test_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pycocoevalcap", None)
    with pytest.raises(RbmError, match=r"\.\[meteor\]"):
        require_meteor()


@needs_jar
def test_missing_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RbmError, match="needs Java"):
        require_meteor()


@needs_jar
def test_java_that_dies_is_quoted(monkeypatch, tmp_path):
    java = tmp_path / "java"
    java.write_text("#!/bin/sh\necho 'no room for the heap' >&2\nexit 1\n")
    java.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RbmError, match="no room for the heap"), Meteor() as scorer:
        scorer.score(["a"], [["a"]])
