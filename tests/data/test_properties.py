"""Word vectors and stored splits. test_prepared.py reads sound splits back."""

import io
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbm_tf.data import split_files
from rbm_tf.data.pairs import Pair
from rbm_tf.data.word_vectors import vectors_from_file
from tests.properties import EDITS, at_worst_refused, damaged, seeded, texts

ENTRIES = st.dictionaries(
    texts(["a", "é", "東", "7", ".", "-"]),
    st.tuples(st.integers(1, 99), st.integers(-99, 99)),
    min_size=1,
    max_size=4,
)


def vector_file(entries, kind):
    header = b"" if kind == "glove" else b"%d 2\n" % len(entries)
    spell = (lambda x: struct.pack("<2f", *x)) if kind == "binary" else b"%.1f %.1f".__mod__
    return header + b"".join(b"%s %s\n" % (word.encode(), spell(x)) for word, x in entries.items())


@pytest.mark.parametrize("kind", ["glove", "word2vec", "binary"])
@seeded(30)
@given(ENTRIES, EDITS)
def test_vectors_are_read_back_and_damaged_ones_are_read_or_refused(tmp_path, kind, entries, edits):
    path, content = tmp_path / "vectors", vector_file(entries, kind)
    path.write_bytes(content)
    words, vectors = vectors_from_file(str(path), list(entries))
    assert words == list(entries)
    np.testing.assert_allclose(vectors, [x / np.hypot(*x) for x in entries.values()], rtol=1e-6)
    path.write_bytes(damaged(content, edits))
    with at_worst_refused():
        np.testing.assert_allclose(
            np.hypot.reduce(vectors_from_file(str(path), words)[1], 1), 1, 1e-6
        )


def dumped(pairs):
    split_files.dump(pairs, stream := io.BytesIO())
    return stream.getvalue()


@seeded(50)
@given(EDITS)
def test_a_damaged_split_is_loaded_only_if_it_could_have_been_written(edits):
    content = damaged(dumped([Pair("=a b", 'c "d"', 1), Pair("é\nf", "g h", None)]), edits)
    pairs = split_files.load(content)
    assert pairs is None or dumped(pairs) == content
