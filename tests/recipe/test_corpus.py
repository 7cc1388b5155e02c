import pytest

from recipe.corpus import pairs, rows, seeds

SOUND = rows.Row(
    "Send {name} 3 files", "Mail {name} 3 files", "Get 3 files to {name}", "{name} needs 3 files"
)


def test_the_corpus_has_no_faults():
    files = {path: rows.read(path) for path in sorted(rows.TEXTS.glob("*.tsv"))}
    assert files
    assert list(rows.all_faults(files)) == []


@pytest.mark.parametrize(
    ("light", "fault"),
    [
        ("send {name} 3 files!", "only in case"),
        ("Mail {user} 3 files", "placeholders"),
        ("Mail {name} 4 files", "numbers"),
        ("Mail {name}  3 files", "stray spaces"),
    ],
)
def test_a_fault_is_found(light, fault):
    assert list(rows.faults(SOUND)) == []
    [found] = rows.faults(SOUND._replace(light=light))
    assert fault in found


def test_a_source_may_not_repeat_in_another_file(tmp_path):
    files = {tmp_path / "a.tsv": [SOUND], tmp_path / "b.tsv": [SOUND]}
    assert list(rows.all_faults(files)) == ["b.tsv:1: the source repeats a.tsv:1"]


def test_a_contraction_is_no_change():
    assert rows.change("I can't go", "I cannot go.") == 0
    assert rows.change("I can't go", "I can't leave") == pytest.approx(2 / 5)


def test_a_batch_always_has_the_same_seeds_and_another_has_others():
    words = [f"w{i}" for i in range(5000)]
    first, again, second = (list(seeds.seeds(x, words)) for x in ("news-1", "news-1", "news-2"))
    assert first == again
    assert len(set(first + second)) == 2 * seeds.BATCH_SIZE


def test_a_generator_reads_stand_ins_that_follow_their_placeholders_and_no_markup():
    row = rows.Row(
        "Send <b>{file}</b> to %s or %s in [Leeds](city)",
        "To %s or %s in [Leeds](city), send <b>{file}</b>",
        "a {file}",
        "b",
    )
    assert pairs.as_read(row)[:2] == (
        "Send ZX1 to ZX2 or ZX3 in Leeds",
        "To ZX2 or ZX3 in Leeds, send ZX1",
    )
