import errno

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rbm_tf.config.settings import Config
from rbm_tf.data import split_files
from rbm_tf.data.pairs import Pair, read_pairs
from rbm_tf.data.prepared import prepare_splits, read_splits, split_pairs, write_splits
from rbm_tf.data.splits import Splits
from rbm_tf.errors import RbmError

PAIRS = [
    Pair("Plain, café.", 'Say "hi"', 1),
    Pair("=1+1", "@home", 0),
    Pair("two\nlines", "a\ttab", None),
]
STORED = (
    "source\ttarget\tlabel\n"
    'Plain, café.\t"Say ""hi"""\t1\n'
    '" =1+1"\t" @home"\t0\n'
    '"two\nlines"\t"a\ttab"\tunlabelled\n'
).encode()


def test_the_stored_format_never_changes(tmp_path):
    write_splits(Splits(PAIRS, PAIRS[:1], []), tmp_path)
    assert (tmp_path / "train.tsv").read_bytes() == STORED
    assert read_splits(tmp_path) == (PAIRS, PAIRS[:1], [])


def test_a_stored_split_is_an_ordinary_pair_file_even_saved_again(tmp_path):
    (tmp_path / "train.tsv").write_bytes(STORED)
    (tmp_path / "validation.tsv").write_bytes(b"\xef\xbb\xbf" + STORED.replace(b"\n", b"\r\n"))
    assert read_pairs(tmp_path / "train.tsv") == read_splits(tmp_path).validation == PAIRS


TEXTS = st.text(st.sampled_from(' \t\r\n"=-@\0\ud800\ufeff') | st.characters(), max_size=6)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.builds(Pair, TEXTS, TEXTS, st.sampled_from([0, 1, None])), max_size=3))
def test_any_text_comes_back_exactly(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "stored.tsv"
    with path.open("wb") as stream:
        split_files.dump(pairs, stream)
    assert split_files.load(path.read_bytes()) == pairs


def test_a_directory_that_a_user_made(tmp_path):
    (tmp_path / "train.tsv").write_text("source\ttarget\tlabel\na b \tc d\t1\n\te f\t1\n")
    with pytest.raises(RbmError, match=r"has no validation\.tsv"):
        read_splits(tmp_path)
    (tmp_path / "validation.tsv").write_text("g h\ti j\n")
    assert read_splits(tmp_path) == ([("a b", "c d", 1)], [("g h", "i j", None)], [])


def test_a_failed_write_replaces_nothing(tmp_path):
    def fill_the_disk():
        raise OSError(errno.ENOSPC, "No space left on device")
        yield

    old = Splits(PAIRS, PAIRS, PAIRS)
    write_splits(old, tmp_path)
    with pytest.raises(RbmError, match=r"test\.tsv: cannot write: No space"):
        write_splits(Splits([], [], fill_the_disk()), tmp_path)
    assert read_splits(tmp_path) == old and len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("names", [("a.src", "a.tgt"), ("before.txt", "after.txt")])
def test_two_aligned_files_are_one_input(tmp_path, names):
    paths = [tmp_path / name for name in names]
    for path, word in zip(paths, ("old", "new"), strict=True):
        path.write_text("".join(f"{word} line {i}\n" for i in range(10)))
    splits, report = prepare_splits(paths, Config())
    assert min(pair for part in splits for pair in part) == ("old line 0", "new line 0", None)
    assert str(report).startswith(f"Read 10 pairs from {paths[0]} and {paths[1]}\nSplit by")


def test_directed_data_keeps_reverses_equal_sides_and_differences_of_case():
    special = [Pair("a", "b", 1), Pair("b", "a", 1), Pair("A", "b", 1), Pair("c", "c", 1)]
    pairs = [*special, Pair("a", "b", 1), *(Pair(f"x{i}", f"y{i}", 1) for i in range(30))]
    for directed, expected in ((False, special[:1]), (True, special)):
        splits, _ = split_pairs(pairs, Config(data={"directed": directed}))
        kept = [pair for split in splits for pair in split if len(pair.source) == 1]
        assert sorted(kept) == sorted(expected)
