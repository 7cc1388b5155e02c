import copy
import json

import pytest

from rbm_tf import RbmError
from rbm_tf.augmenting.entities import Mention


def strings(before=""):
    return f"{before}fly to Oslo"


def watson(before=""):
    mention = {"entity": "city", "location": [len(before) + 7, len(before) + 11]}
    return {"text": strings(before), "mentions": [mention]}


def luis(before=""):
    start = len(before)
    city = {"entity": "city", "startPos": start + 7, "endPos": start + 10, "children": []}
    goal = {"entity": "goal", "startPos": start + 4, "endPos": start + 10, "children": [city]}
    return {"text": strings(before), "intent": "fly", "entities": [goal]}


def snips(before=""):
    city = {"text": "Oslo", "entity": "city", "slot_name": "to"}
    return {"data": [{"text": f"{before}fly to "}, city]}


def pair(before=""):
    return [strings(before), "fly"]


SHAPES = [
    (strings, lambda x: {"intents": [{"tag": "fly", "patterns": x, "responses": ["Yes, sir"]}]}),
    (strings, lambda x: [{"tag": "fly", "patterns": x}, {"tag": "none", "patterns": []}]),
    (strings, lambda x: {"intents": [{"intent": "fly", "text": x}]}),
    (strings, lambda x: {"fly": x, "none": []}),
    (watson, lambda x: {"intents": [{"intent": "fly", "examples": x}], "entities": [{"a": 1}]}),
    (watson, lambda x: {"workspace": {"intents": [{"intent": "fly", "examples": x}]}}),
    (
        luis,
        lambda x: {"luis_schema_version": "7.0.0", "intents": [{"name": "fly"}], "utterances": x},
    ),
    (snips, lambda x: {"fly": x}),
    (snips, lambda x: {"language": "en", "intents": {"fly": {"utterances": x}}, "entities": {}}),
    (snips, lambda x: {"name": "fly", "userSays": x, "responses": [{"messages": []}]}),
]


@pytest.mark.parametrize(("example", "document"), SHAPES)
def test_a_document_gains_examples_in_its_own_shape(rewrite, caplog, example, document):
    before = document([example()])
    assert rewrite.json(before) == document([example(), example("please ")])
    assert (rewrite.labels, caplog.text) == (["fly"], "")
    assert rewrite.json(before, new_only=True, scores=True) == document([example("please ")])
    assert "no place for scores" in caplog.text


def test_segments_take_a_swap(rewrite):
    found = rewrite.json({"fly": [snips()]}, swap=Mention("city", "La Paz"), new_only=True)
    assert found["fly"][0]["data"][1] == {"text": "La Paz", "entity": "city", "slot_name": "to"}


def test_a_reference_to_an_entity_must_stay_and_counterexamples_are_held_out(rewrite):
    skill = {
        "intents": [{"intent": "fly", "examples": [{"text": "go to @city"}]}],
        "counterexamples": [{"text": "tell a joke"}],
    }
    assert rewrite.json(skill, say={"go to @city": "fly to a city"}) == skill
    assert [item.is_held_out for item in rewrite.items] == [False, True]


def test_only_the_training_splits_grow(rewrite):
    before = {key: [pair()] for key in ("oos_val", "train", "oos_train", "test")} | {"about": "x"}
    after = copy.deepcopy(before)
    for key in "train", "oos_train":
        after[key].append(pair("please "))
    assert rewrite.json(before) == after
    assert [item.is_held_out for item in rewrite.items] == [True, False, False, True]


def test_splits_may_hold_objects_or_intents(rewrite):
    record = {"text": "go", "label": 0}
    found = rewrite.json({"train": [record], "dev": [record]}, new_only=True, scores=True)
    new = {"text": "please go", "label": 0, "augmented_from": "go", "augmented_score": 0.25}
    assert found == {"train": [new], "dev": []}
    found = rewrite.json({"train": {"a": ["go"]}, "test": {"a": ["run"]}})
    assert found == {"train": {"a": ["go", "please go"]}, "test": {"a": ["run"]}}
    rewrite.json({"train": ["book a train"], "test": ["book a test"], "taxi": ["a cab"]})
    assert [(x.label, x.is_held_out) for x in rewrite.items][1] == ("test", False)


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("partition", ["train", "dev", "test"]),
        ("Split", ["", "Val", "TEST"]),
        ("training", [1, 0, 0]),
    ],
)
def test_a_field_may_hold_a_record_out(rewrite, key, values):
    rewrite.json([{"text": "go on", "kind": "a", key: value} for value in values])
    assert [item.is_held_out for item in rewrite.items] == [False, True, True]
    rewrite(f"text,intent,{key}\n" + "".join(f"go on,a,{value}\n" for value in values))
    assert [item.is_held_out for item in rewrite.items] == [False, True, True]


@pytest.mark.parametrize("wrapped", [lambda x: x, lambda x: {"a": 1, "data": x, "z": [2]}])
def test_plain_records_are_marked_and_laid_out_as_by_json(rewrite, wrapped):
    record = {"text": "go on", "kind": "a", "more": {"city": ["Oslo"]}}
    new = {**record, "text": "please go on", "augmented_from": "go on"}
    found = rewrite(json.dumps(wrapped([record])), columns=("text", "kind"))
    assert found == json.dumps(wrapped([record, new]), indent=2) + "\n"
    assert rewrite.json(wrapped([new]), new_only=True, columns=("text", "kind")) == wrapped([])


def test_a_value_nested_too_deeply_is_refused(rewrite):
    with pytest.raises(RbmError, match="deep"):
        rewrite('[{"text": "go", "label": "a", "entities": ' + "[" * 1000 + "]" * 1000 + "}]")


def test_a_split_may_have_any_spelling_and_a_held_out_one_no_labels(rewrite):
    before = {"trainData": [{"text": "go", "label": 0}], "testData": [{"text": "run"}]}
    found = rewrite.json(before)
    assert (found["trainData"][1]["text"], found["testData"]) == ("please go", before["testData"])


@pytest.mark.parametrize("keys", [("text", "label"), ("sentences", "intents"), ("X", "y")])
def test_parallel_lists_are_refused_since_one_would_grow_alone(rewrite, keys):
    columns = dict(zip(keys, (["go on", "sit down"], ["a", "b"]), strict=True))
    assert (rewrite.json(columns), rewrite.faults) == (columns, [(1, "with no text")])
    with pytest.raises(RbmError, match="cannot tell"):
        rewrite.json({"train": columns, "test": columns})


def test_an_intents_keys_may_have_any_spelling(rewrite):
    found = rewrite.json({"intents": [{"Tag": "a", "Pattern": ["go on"]}]})
    assert found == {"intents": [{"Tag": "a", "Pattern": ["go on", "please go on"]}]}


@pytest.mark.parametrize(
    ("around", "key", "record", "columns"),
    [
        ({"name": "my data"}, "examples", {"text": "go on", "y": "a"}, None),
        ({"intents": ["a"]}, "utterances", {"text": "go on", "intent": "a"}, None),
        ({}, "data", {"say": "go on", "intent": "a", "samples": ["b c"]}, ("say", "intent")),
    ],
)
def test_plain_records_are_not_taken_for_an_export(rewrite, around, key, record, columns):
    new = {**record, next(iter(record)): "please go on", "augmented_from": "go on"}
    assert rewrite.json({**around, key: [record]}, columns=columns)[key] == [record, new]
    assert rewrite.labels == ["a"]


def test_a_field_named_like_a_split_may_be_the_label(rewrite):
    rewrite("text,set\ngo on,move\ntry it,test\n")
    assert [(x.label, x.is_held_out) for x in rewrite.items] == [("move", False), ("test", False)]
