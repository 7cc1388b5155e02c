import gzip
import logging
import struct

import numpy as np
import pytest

from rbm_tf.data import word_vectors
from rbm_tf.errors import RbmError

TEXT = "the 3 4\nfish 1 1\ncafé 0 -2\n".encode()
WORDS = ["café", "missing", "the"]


def binary(entries, end=b"\n"):
    records = [word.encode() + b" " + struct.pack("<2f", *pair) + end for word, pair in entries]
    return f"{len(entries)} 2\n".encode() + b"".join(records)


ENTRIES = [("the", (3, 4)), ("fish", (1, 1)), ("café", (0, -2))]
FORMATS = {
    "glove": TEXT,
    "header": b"3 2\n" + TEXT,
    "trailing spaces": b"3 2\n" + TEXT.replace(b"\n", b" \n"),
    "windows": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
    "windows header": b"\xef\xbb\xbf3 2\r\n" + TEXT.replace(b"\n", b"\r\n"),
    "tabs": TEXT.replace(b" ", b"\t"),
    "blank lines": b"\n" + TEXT.replace(b"\n", b"\n\n"),
    "no last newline": TEXT.rstrip(),
    "words with spaces": b". . . 1 0\nthe end 1 0\n" + TEXT,
    "a word that is a space": b"4 2\n" + TEXT + b"  1 0\n",
    "a word that is a number": b"1984 1 0\n" + TEXT,
    "half a character": b"caf\xc3 1 0\n" + TEXT,
    "binary": binary(ENTRIES),
    "binary without newlines": binary(ENTRIES, end=b""),
    "binary that looks like text": binary([("x", struct.unpack("<2f", b"1 \n abcd")), *ENTRIES]),
}


@pytest.fixture
def load(tmp_path):
    def load(content, words=WORDS):
        path = tmp_path / "vectors"
        if content is not None:
            path.write_bytes(content)
        return word_vectors.vectors_from_file(str(path), words)

    return load


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", FORMATS)
def test_formats_agree(load, name, pack):
    words, vectors = load(pack(FORMATS[name]))
    assert words == ["café", "the"]
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, [[0, -1], [0.6, 0.8]], rtol=1e-6)


@pytest.mark.parametrize("block", range(30, 46))
def test_records_may_straddle_blocks(load, monkeypatch, block):
    monkeypatch.setattr(word_vectors, "_BLOCK_BYTES", block)
    entries = [(f"w{i}", (i, 1)) for i in range(40)]
    text = "40 2\n" + "".join(f"{word} {x} {y}\n" for word, (x, y) in entries)
    for content in (binary(entries), text.encode()):
        _, vectors = load(content, [word for word, _ in entries])
        np.testing.assert_allclose(vectors[:, 0] / vectors[:, 1], range(40), rtol=1e-6)
    with pytest.raises(RbmError, match="row 41: expected 2"):
        load(text[:-3].encode())


def test_own_spelling_beats_the_first_cased_one_and_zero_vectors_are_missing(load):
    content = b"Paris 1 0\nPARIS 0 1\nUS 1 0\nus 0 1\nus 1 0\nnil 0 0\npad 0 0\nPad -1 0\n"
    words, vectors = load(content, ["paris", "us", "nil", "pad"])
    assert words == ["paris", "us", "pad"]
    assert vectors.tolist() == [[1, 0], [0, 1], [-1, 0]]


def test_coverage_is_logged_and_low_coverage_warns(load, caplog):
    with caplog.at_level(logging.INFO):
        load(TEXT)
        load(TEXT, ["the", "x", "y"])
    assert [record.levelname for record in caplog.records] == ["INFO", "WARNING"]
    assert "2 of 3 words (67%)" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read: No such file"),
        (b"", "is empty"),
        (b"dog 1 2\n", "none of the 3 words"),
        (b"question one,question two\n", "row 1: is not a word and its numbers"),
        (TEXT + b"dog 1", "row 4: expected 2 numbers after the word, found 1"),
        (TEXT + b"dog 1 2 3\n", "row 4: expected 2 numbers after the word, found 3"),
        (b"3 5\n" + TEXT, "row 2: expected 5 numbers after the word, found 2"),
        (b"a 1 2\nthe 1,5 2\n", "row 2: '1,5' is not a number"),
        (b"the nan 2\n", "row 1: the vector of 'the' is not finite"),
        (b"9 2\n" + TEXT, "row 1: the header promises 9 words, but there are 3"),
        (b"3 0\n" + TEXT, "size 0"),
        (binary(ENTRIES)[:-4], "row 4: the binary record is cut short"),
        (binary(ENTRIES)[:-15], "promises 3 words, but there are 2"),
        (gzip.compress(TEXT, mtime=0)[:-10], "gzip file is damaged or cut short"),
        (TEXT.replace(b"\n", b"\r"), "end in CR alone"),
        (b"PK\x03\x04rest", "unpack it"),
        (struct.pack("<2i", 793712314, 12), ".vec file"),
        (TEXT.decode().encode("utf-16"), "UTF-16"),
    ],
)
def test_faults_get_one_line_that_names_the_file(load, tmp_path, content, message):
    with pytest.raises(RbmError, match=message) as caught:
        load(content)
    assert str(caught.value).startswith(f"{tmp_path / 'vectors'}: ")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("saved", "named"), [("cp1251",) * 2, ("utf-16",) * 2, ("utf-8", "cp1251")]
)
def test_a_named_encoding_reaches_the_words(tmp_path, saved, named):
    (tmp_path / "vectors").write_text("да 1 0\nнет 0 1\n", saved)
    words, vectors = word_vectors.vectors_from_file(str(tmp_path / "vectors"), ["нет"], named)
    assert (words, vectors.tolist()) == (["нет"], [[0, 1]])
