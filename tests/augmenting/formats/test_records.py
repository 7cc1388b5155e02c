import collections
import copy
import datetime

import numpy as np
import pandas as pd
import pytest

from rbm_tf import RbmError
from rbm_tf.augmenting.formats.records import RecordsDataset

Row = collections.namedtuple("Row", "intent text")


def test_dicts_keep_their_values_and_the_input_is_unchanged(rewrite):
    day = datetime.date(2024, 1, 2)
    records = [{"text": "to Oslo", "label": np.int64(0), "day": day, "entities": [(3, 7, "city")]}]
    before = copy.deepcopy(records)
    new = {"text": "please to Oslo", "entities": [(10, 14, "city")], "augmented_from": "to Oslo"}
    assert rewrite.dataset(RecordsDataset(records)).result == [*before, {**before[0], **new}]
    assert (records, rewrite.labels) == (before, ["0"])


@pytest.mark.parametrize("make", [lambda *x: x, lambda *x: list(x), Row])
def test_a_sequence_keeps_its_type_and_length(rewrite, make):
    records = [make("a", "go on")]
    result = rewrite.dataset(RecordsDataset(records)).result
    assert (result, type(result[1])) == ([*records, make("a", "please go on")], type(records[0]))
    scored = rewrite.dataset(RecordsDataset(records, scores=True)).result
    assert [row[2] for row in scored] == [None, 0.25]


@pytest.mark.parametrize("text_type", ["string", "category", object])
def test_a_data_frame_keeps_its_dtypes(rewrite, text_type):
    frame = pd.DataFrame(
        {
            "text": pd.Series(["to Oslo", None], dtype=text_type),
            "intent": pd.Categorical(["fly", "fly"]),
            "votes": pd.array([1, None], dtype="Int8"),
            "day": pd.to_datetime(["2024-01-02", None]),
            "tags": [np.array(["O", "B-city"]), None],
        }
    )
    result = rewrite.dataset(RecordsDataset(frame, scores=True)).result
    assert list(map(str, result.dtypes[:5])) == list(map(str, frame.dtypes))
    assert (list(result.index), len(frame.columns)) == ([0, 1, 2], 5)
    new = result.iloc[1]
    assert (new.text, list(new.tags), new.votes) == ("please to Oslo", ["O", "O", "B-city"], 1)
    assert (new.augmented_from, new.augmented_score) == ("to Oslo", 0.25)
    assert list(result.augmented_from.isna()) == [True, False, True]
    assert rewrite.faults == [(2, "with no text")]
    again = rewrite.dataset(RecordsDataset(result.set_axis(list("abc")), new_only=True)).result
    assert (list(again.index), list(again.columns)) == (["a"], list(result.columns))


@pytest.mark.parametrize(
    ("data", "message"),
    [([], "has no examples"), (["go on"], "row 1: expected a dict"), ({"a": 1}, "not dict")],
)
def test_other_things_are_refused(data, message):
    with pytest.raises(RbmError, match=message):
        RecordsDataset(data)


@pytest.mark.parametrize(
    ("records", "labels"),
    [
        ([("hi", "greet"), ("bye", "leave")], ["greet", "leave"]),
        ([("hi", 0), ("hello", 0), ("see you", 1)], ["0", "0", "1"]),
        ([("go on", "a")] * 3, ["a"] * 3),
        ([("a", "go on")] * 3, ["a"] * 3),
    ],
)
def test_a_pairs_text_may_be_short_or_repeated(rewrite, records, labels):
    rewrite.dataset(RecordsDataset(records))
    assert rewrite.labels == labels
