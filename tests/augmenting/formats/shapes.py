"""Writes the same labelled examples in each format, without any of the project's code."""

import csv
import io
import json
from typing import NamedTuple

import openpyxl
import yaml

from tests.properties import unzipped, zipped


class Example(NamedTuple):
    before: str
    city: str
    after: str
    label: str

    def around(self, form="{}"):
        return f"{self.before} {form.format(self.city)} {self.after}"

    @property
    def text(self):
        return self.around()

    @property
    def inline(self):
        return self.around("[{}](city)")

    @property
    def span(self):
        return len(self.before) + 1, len(self.before) + 1 + len(self.city)

    @property
    def tags(self):
        before, city, after = (len(part.split()) for part in self[:3])
        return ["O"] * before + ["B-city"] + ["I-city"] * (city - 1) + ["O"] * after

    @property
    def tagged(self):
        return list(zip(self.text.split(), self.tags, strict=True))

    def record(self):
        entity = dict(zip(("start", "end"), self.span, strict=True), entity="city", value=self.city)
        return {"text": self.text, "intent": self.label, "entities": [entity]}

    def segments(self, key):
        city = {"text": self.city, key: "city"}
        return {"data": [{"text": self.before + " "}, city, {"text": " " + self.after}]}


def _lines(form):
    return lambda examples: "".join(form(x) + "\n" for x in examples)


def _json_lines(form):
    return _lines(lambda x: json.dumps(form(x), ensure_ascii=False))


def _table(header, form, delimiter):
    def write(examples):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows([header, *map(form, examples)])
        return text.getvalue()

    return write


def _workbook(examples):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [("text", "intent"), *((x.inline, x.label) for x in examples)]:
        book.active.append(row)
    book.save(buffer)
    return zipped(unzipped(buffer.getvalue()))


def _luis(x):
    entity = {"entity": "city", "startPos": x.span[0], "endPos": x.span[1] - 1}
    return {"text": x.text, "intent": x.label, "entities": [entity]}


def _watson(x):
    example = {"text": x.text, "mentions": [{"entity": "city", "location": list(x.span)}]}
    return {"intent": x.label, "examples": [example]}


def _slurp(x):
    tokens = [{"surface": word, "id": i} for i, word in enumerate(x.text.split())]
    entity = {"span": [i for i, tag in enumerate(x.tags) if tag != "O"], "type": "city"}
    return {"sentence": x.text, "intent": x.label, "tokens": tokens, "entities": [entity]}


def _by_label(examples, form):
    return {x.label: [form(y) for y in examples if y.label == x.label] for x in examples}


def _rasa(examples):
    entries = (f"# Next\n- intent: {x.label}\n  examples: |\n    - {x.inline}\n" for x in examples)
    return 'version: "3.1"\nnlu:\n' + "".join(entries) + "\nresponses: {}\n"


def _rasa_listed(examples):
    entries = [
        {"intent": x.label, "examples": [{"text": x.inline, "metadata": {"by": "web"}}]}
        for x in examples
    ]
    return yaml.safe_dump({"nlu": entries}, allow_unicode=True)


def _snips(flow):
    def write(examples):
        intents = [
            {"name": label, "slots": [{"name": "to", "entity": "city"}], "utterances": listed}
            for label, listed in _by_label(examples, lambda x: x.around("[to]({})")).items()
        ]
        return yaml.safe_dump_all(intents, allow_unicode=True, default_flow_style=flow)

    return write


def _conll(x):
    rows = (f"{i}\t{word}\t{tag}\n" for i, (word, tag) in enumerate(x.tagged, 1))
    return f"# text = {x.text}\n# intent = {x.label}\n" + "".join(rows)


def _agent(examples):
    files = {"agent.json": '{"language": "en"}'}
    for label, phrases in _by_label(examples, lambda x: {"id": "1", **x.segments("meta")}).items():
        files[f"intents/{label}.json"] = json.dumps({"name": label})
        files[f"intents/{label}_usersays_en.json"] = json.dumps(phrases)
    return files


DOCUMENTS = {
    "records": lambda xs: [x.record() for x in xs],
    "arrays": lambda xs: [[x.inline, x.label] for x in xs],
    "rasa_nlu_data": lambda xs: {"rasa_nlu_data": {"common_examples": [x.record() for x in xs]}},
    "splits": lambda xs: {"train": [x.record() for x in xs], "test": [xs[0].record()]},
    "patterns": lambda xs: {"intents": [{"tag": x.label, "patterns": [x.inline]} for x in xs]},
    "labels": lambda xs: _by_label(xs, lambda x: x.inline),
    "luis": lambda xs: {"luis_schema_version": "7.0.0", "utterances": list(map(_luis, xs))},
    "watson": lambda xs: {"intents": list(map(_watson, xs))},
    "snips": lambda xs: {
        "intents": {
            label: {"utterances": listed}
            for label, listed in _by_label(xs, lambda x: x.segments("entity")).items()
        }
    },
    "slurp": lambda xs: list(map(_slurp, xs)),
    "tokens": lambda xs: [
        {"tokens": x.text.split(), "tags": x.tags, "intent": x.label} for x in xs
    ],
    "massive": lambda xs: [
        {"utt": x.text, "annot_utt": x.around("[city : {}]"), "intent": x.label} for x in xs
    ],
}
# By the input's name. A folder is a dict of its files.
SHAPES = {
    **{
        f"{name}.json": lambda xs, f=f: json.dumps(f(xs), indent=1) for name, f in DOCUMENTS.items()
    },
    "inline.csv": _table(["text", "intent"], lambda x: [x.inline, x.label], ","),
    "offsets.csv": _table(
        ["text", "intent", "entities"], lambda x: [x.text, x.label, [(*x.span, "city")]], ";"
    ),
    "spread.csv": _table(
        ["text", "intent", "start", "end", "entity"],
        lambda x: [x.text, x.label, *x.span, "city"],
        ",",
    ),
    "tags.tsv": _table(
        ["text", "intent", "tags"], lambda x: [x.text, x.label, " ".join(x.tags)], "\t"
    ),
    "book.xlsx": _workbook,
    "records.jsonl": _json_lines(Example.record),
    "rasa.yml": _rasa,
    "listed.yml": _rasa_listed,
    "rasa.md": _lines(lambda x: f"## intent:{x.label}\n- {x.inline} <!-- a note -->"),
    "snips.yml": _snips(False),
    "flow.yml": _snips(None),
    "fasttext.txt": _lines(lambda x: f"__label__{x.label} {x.inline}"),
    "atis.txt": _lines(lambda x: f"BOS {x.text} EOS\tO {' '.join(x.tags)} {x.label}"),
    "joined.txt": _lines(lambda x: f"{' '.join(map(':'.join, x.tagged))} <=> {x.label}"),
    "conll.txt": _lines(_conll),
    "aligned": lambda xs: {
        "seq.in": _lines(lambda x: x.text)(xs),
        "seq.out": _lines(lambda x: " ".join(x.tags))(xs),
        "label": _lines(lambda x: x.label)(xs),
    },
    "project": lambda xs: {"data/nlu.yml": _rasa(xs), "domain.yml": "intents: []\n"},
    "agent": _agent,
    "agent.zip": lambda xs: zipped(_agent(xs)),
}
