import re

import pytest

from recipe import lessons
from recipe.corpus import rows


def test_every_plain_rewrite_changes_a_word_and_keeps_its_stand_ins():
    pairs = [pair for path in lessons.PLAIN.glob("*.tsv") for pair in lessons.plain(path.stem)]
    assert pairs
    for source, rewrite, _ in pairs:
        assert rows.words(source) != rows.words(rewrite)
        assert len({frozenset(re.findall(r"zx\d", x.lower())) for x in (source, rewrite)}) == 1


def test_no_source_is_on_both_sides_whatever_the_parts():
    splits = lessons.lesson(["corpus:news-3", "plain:news-3", "marks:round-1"])
    train, validation = ({rows.words(x.source) for x in side} for side in splits[:2])
    assert train and validation and not train & validation


def test_a_pair_that_any_part_calls_faulty_is_taught_once_as_faulty(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "MARKS", tmp_path)
    (tmp_path / "round.tsv").write_text("a\tb\tM\tc\na\tc\tG\td\n")
    splits = lessons.lesson(["marks:round", "mends:round"])
    assert [*splits.train, *splits.validation] == [("a", "b", 0), ("a", "c", 0), ("a", "d", 1)]
    with pytest.raises(ValueError, match="mark is not one of"):
        lessons.lesson(["mark:round"])


def test_each_withheld_minimal_pair_turns_on_a_word_that_no_taught_one_does():
    def changed(row):
        return set(rows.words(row.sound)) ^ set(rows.words(row.spoiled))

    found = [*lessons.minimal_pairs("words"), *lessons.minimal_pairs("order")]
    taught = {pair[:2] for name in ("words", "order") for pair in lessons.minimal(name)}
    words = set().union(*(changed(x) for x in found if (x.source, x.spoiled) in taught))
    withheld = [row for row in found if row.is_withheld]
    assert len(withheld) > 100 and all(changed(row) - words for row in withheld)
