import csv
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbm_tf.augmenting.entities import Entities, Mention
from rbm_tf.augmenting.formats.dataset import NewExample, Writing
from rbm_tf.augmenting.formats.opening import open_dataset
from rbm_tf.augmenting.formats.records import RecordsDataset
from rbm_tf.augmenting.intake import Items, entities_of, is_example
from rbm_tf.augmenting.job import Job
from rbm_tf.augmenting.spool import open_spool
from rbm_tf.data.pairs import ReadOptions
from rbm_tf.inference.options import Options
from tests import properties
from tests.augmenting.formats.shapes import DOCUMENTS, SHAPES, Example
from tests.properties import EDITS, SWAPS, at_worst_refused, damaged, misshapen, seeded, texts

WORDS = texts(
    ["go", "to", "café", "😀", "7", "no", ",", ";", '"', "'", "\\", "&", "a:b", "#1"], " "
)
EXAMPLES = st.lists(
    st.builds(
        Example,
        WORDS.map("fly {}".format),
        st.sampled_from(["Oslo", "La Paz", "Łódź", "東京"]),
        WORDS,
        st.sampled_from(["fly", "ask_way", "yes", "faq.é"]),
    ),
    min_size=2,
    max_size=4,
)
PLAIN = [Example("fly to", "Oslo", "now", "fly"), Example("is", "La Paz", "far away", "ask")]
SWAPPED = Mention("city", "Rio de Janeiro")


def saved(content, name, tmp_path):
    path = Path(tempfile.mkdtemp(dir=tmp_path), name)
    for inner, part in content.items() if isinstance(content, dict) else [("", content)]:
        (path / inner).parent.mkdir(parents=True, exist_ok=True)
        (path / inner).write_bytes(as_bytes(part))
    return path


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def reworded(item):
    """With a word before it, and that again with another city."""
    entities = is_example(item) and entities_of(item)
    if not (entities and (new := entities.carried_to(f"please {entities.plain}"))):
        return []
    swapped = Entities(new).mentions and Entities(new).swapped(0, SWAPPED)
    return [NewExample(*json.loads(json.dumps(x)), 0.5) for x in (new, swapped) if x]


def through(dataset, reword=None):
    """The dataset's texts, labels and entities. With `reword`, it is written too."""
    with open_spool(None) as spool:
        items = Items("in", dataset.items(), spool, Job(Options(), [], None))
        if reword:
            dataset.write((item, reword(item)) for item in items)
        found = [(item.label, entities_of(item)) for item in filter(is_example, items)]
    return sorted((x.plain, label, [mention[:2] for mention in x.mentions]) for label, x in found)


def read(path):
    # With their marks, arrays have two columns of sentences and no names.
    columns = ("1", "2") if path.name == "more_arrays.json" else None
    with open_dataset(path, None, ReadOptions(columns)) as dataset:
        return through(dataset)


def written(path, reword=reworded, **writing):
    output = path.with_name("more_" + path.name.replace(".xlsx", ".csv"))
    with open_dataset(path, Writing(output, True, **writing), ReadOptions()) as dataset:
        through(dataset, reword)
    return output


def meant(examples):
    return sorted((x.text, x.label, [("city", x.city)]) for x in examples)


def new_of(examples):
    new = [x._replace(before=f"please {x.before}") for x in examples]
    return new + [x._replace(city=SWAPPED.text) for x in new]


def substance(path):
    """All of a file but what its format lets a writer choose, and a table's column of marks."""
    if path.is_dir():
        return {x.relative_to(path): x.read_bytes() for x in path.rglob("*") if x.is_file()}
    if path.suffix == ".zip":
        return properties.unzipped(path.read_bytes())
    text = path.read_text("utf-8")
    if path.suffix in (".csv", ".tsv"):
        header, *rows = csv.reader(io.StringIO(text), delimiter=text[len("text")])
        width = len(header) - ("augmented_from" in header)
        return [row[:width] for row in [header, *rows]]
    return json.loads(text) if path.suffix == ".json" else text


@pytest.mark.parametrize("name", SHAPES)
@seeded(4)
@given(EXAMPLES)
def test_examples_old_and_new_are_read_back(tmp_path, name, examples):
    path = saved(SHAPES[name](examples), name, tmp_path)
    assert read(path) == meant(examples)
    assert read(written(path, scores=True)) == meant(examples + new_of(examples))
    assert read(written(path, new_only=True)) == meant(new_of(examples))
    same = written(path, lambda _: [])
    assert read(same) == meant(examples)
    assert name == "book.xlsx" or substance(same) == substance(path)


@seeded(20)
@given(EXAMPLES, st.sampled_from(["records", "arrays", "slurp", "tokens", "massive"]))
def test_records_in_memory_are_read_back(examples, name):
    dataset = RecordsDataset(DOCUMENTS[name](examples))
    assert through(dataset, reworded) == meant(examples)
    assert through(RecordsDataset(dataset.result)) == meant(examples + new_of(examples))


@pytest.mark.parametrize("name", SHAPES)
@seeded(15)
@given(EDITS, st.integers(0, 9))
def test_a_damaged_file_is_augmented_or_refused(tmp_path, name, edits, place):
    content = SHAPES[name](PLAIN)
    if isinstance(content, dict):
        inner = list(content)[place % len(content)]
        content[inner] = damaged(as_bytes(content[inner]), edits)
    else:
        content = damaged(as_bytes(content), edits)
    with at_worst_refused():
        written(saved(content, name, tmp_path))


@pytest.mark.parametrize("name", DOCUMENTS)
@seeded(25)
@given(SWAPS)
def test_json_of_a_wrong_shape_is_augmented_or_refused(tmp_path, name, swaps):
    document = misshapen(DOCUMENTS[name](PLAIN), swaps)
    with at_worst_refused():
        written(saved(json.dumps(document), "in.json", tmp_path))


def test_an_offset_of_thousands_of_digits_spoils_only_its_row(tmp_path):
    content = f"text,intent,entities\nfly to Oslo,a,7:11:city\ngo to Oslo,b,6:{'9' * 5000}:city\n"
    assert read(saved(content, "in.csv", tmp_path)) == [("fly to Oslo", "a", [("city", "Oslo")])]
