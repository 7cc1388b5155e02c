import gzip
import os
import sys

import pytest

from rbm_tf.data.reading.lines import MAX_LINE_LENGTH, iter_lines
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.errors import RbmError


@pytest.fixture
def lines_of(tmp_path):
    def lines_of(content, **options):
        (tmp_path / "lines").write_bytes(content)
        return list(iter_lines(tmp_path / "lines", ReadOptions(**options)))

    return lines_of


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_only_the_three_line_ends_split(lines_of, encoding, pack):
    content = pack("a\r\n\n b \rc\u2028d\x0be\x85f\n".encode(encoding))
    assert lines_of(content) == ["a", "", " b ", "c\u2028d\x0be\x85f"]


def test_a_line_from_a_pipe_comes_before_the_pipe_closes(monkeypatch):
    reader, writer = os.pipe()
    with os.fdopen(reader) as stdin, os.fdopen(writer, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        pipe.write(b"Hi\n")
        assert next(iter_lines("-")) == "Hi"


def test_windows_rows_among_utf8_rows_get_one_warning(lines_of, caplog):
    assert lines_of("é\n".encode() + "“café”\nü\n".encode("cp1252")) == ["é", "“café”", "ü"]
    assert len(caplog.messages) == 1 and "row 2 is not UTF-8" in caplog.text


def test_a_damaged_character_spoils_nothing_else(lines_of, caplog):
    assert lines_of("‘ok".encode() + b"\xe2\x80?") == ["‘ok\ufffd?"]
    assert "row 1 has a damaged character" in caplog.text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Привет", "cp1251"), ("今天天气怎么样", "gbk"), ("こんにちは", "shift_jis")],
)
def test_other_encodings_must_be_named(lines_of, text, encoding):
    content = f"a\n{text}".encode(encoding)
    with pytest.raises(RbmError, match=r"row 2: .*--encoding"):
        lines_of(content)
    assert lines_of(content, encoding=encoding) == ["a", text]


def test_a_named_encoding_is_not_second_guessed(lines_of):
    with pytest.raises(RbmError, match="row 1: not valid utf-8"):
        lines_of(b"caf\xe9", encoding="utf-8")


def test_the_limit_on_a_line(lines_of):
    assert len(lines_of(b"a" * MAX_LINE_LENGTH + b"\nb")) == 2
    with pytest.raises(RbmError, match="row 2: longer than 1,000,000"):
        lines_of(b"\n" + b"a" * (MAX_LINE_LENGTH + 1))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["Как дела у тебя?", "今天天气怎么样\t今天天气如何"])
def test_other_scripts_in_utf16_need_no_mark(lines_of, text, encoding):
    assert lines_of(f"{text}\n{text}\n".encode(encoding)) == [text, text]


def test_control_characters_are_text(lines_of):
    assert lines_of(b"\x1b[1mbold\x01\n\x1a") == ["\x1b[1mbold\x01", "\x1a"]
