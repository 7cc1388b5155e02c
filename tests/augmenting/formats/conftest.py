import json

import pytest

from rbm_tf.augmenting.entities import Annotated, Entities
from rbm_tf.augmenting.formats.dataset import Item, NewExample, Writing
from rbm_tf.augmenting.formats.opening import open_dataset
from rbm_tf.data.pairs import ReadOptions


class Rewriter:
    """Drives a dataset as the augmenter does, and puts "please" before each text.

    `say` gives other wordings, and `swap` a mention to put in place of each first one.
    """

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, content, output="out", **options):
        (self.folder / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        return self.path("in", output, **options).read_bytes().decode()

    def json(self, value, **options):
        return json.loads(self(json.dumps(value), **options))

    def new(self, *records, **options):
        """The first new record of JSON Lines, less its mark."""
        lines = self("".join(json.dumps(x) + "\n" for x in records), new_only=True, **options)
        record = json.loads(lines.splitlines()[0])
        del record["augmented_from"]
        return record

    def files(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content.encode())

    def path(self, source, output, say=(), swap=None, columns=None, overwrite=True, **writing):
        source = ",".join(str(self.folder / part) for part in source.split(","))
        writing = Writing(self.folder / output, overwrite, **writing)
        with open_dataset(source, writing, ReadOptions(columns)) as dataset:
            self.dataset(dataset, say, swap)
        return writing.output

    def dataset(self, dataset, say=(), swap=None):
        self.items = [Item(*json.loads(json.dumps(item))) for item in dataset.items()]
        self.faults = [(item.number, item.fault) for item in self.items if item.fault]
        self.labels = [item.label for item in self.items]
        dataset.write([(item, self._new(item, dict(say), swap)) for item in self.items])
        return dataset

    def _new(self, item, say, swap):
        if item.fault or item.is_held_out or item.is_marked:
            return []
        entities = Entities(Annotated(item.text, item.entities))
        if swap:
            new = entities.mentions and entities.swapped(0, swap)
        else:
            new = entities.carried_to(say.get(entities.plain, f"please {entities.plain}"))
        return [NewExample(*json.loads(json.dumps(new)), 0.25)] if new else []


@pytest.fixture
def rewrite(tmp_path):
    return Rewriter(tmp_path)
