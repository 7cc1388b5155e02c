import json

import numpy as np
import pytest

from rbm_tf.config.presets import load_config
from rbm_tf.data.pairs import DEFAULT_OPTIONS, iter_pairs, read_pairs
from rbm_tf.data.prepared import for_task
from rbm_tf.errors import RbmError

GROUPS = {
    "Is it open?": ["It's open, right?", 'Is it "open" or isn\'t it 😀?'],
    "Who are you?": ["What is your name?"],
}
PAIRS = [(source, target, None) for source, targets in GROUPS.items() for target in targets]


@pytest.mark.parametrize("header", [[], [["text", "paraphrases"]], [["source", "target"]]])
@pytest.mark.parametrize("spell", [repr, json.dumps, lambda x: str(np.array(x)), tuple])
def test_a_printed_list(read, header, spell):
    assert read([*header, *([source, spell(x)] for source, x in GROUPS.items())]) == PAIRS


@pytest.mark.parametrize("separator", ["\n", " | ", "|||", "; "])
def test_a_column_named_in_the_plural_is_cut_at_its_separator(read, separator):
    body = [[source, separator.join(x)] for source, x in GROUPS.items()]
    assert read([["text", "Paraphrases"], *body]) == PAIRS
    assert len(read([["text", "paraphrase"], *body])) == 2


@pytest.mark.parametrize("keys", [("src", "trg"), ("text", "paraphrases"), ("Satz", "anders")])
def test_a_json_list(tmp_path, keys):
    records = [dict(zip(keys, group, strict=True)) for group in GROUPS.items()]
    (tmp_path / "pairs.json").write_text(json.dumps(records))
    assert read_pairs(tmp_path / "pairs.json") == PAIRS


@pytest.mark.parametrize(
    "header",
    [
        ["original", "paraphrase", "paraphrase 2"],
        ["text", "paraphrase_1", "paraphrase_2"],
        ["source", "target", "target.1"],
        ["question", "Rewrite A", "Rewrite B"],
        ["src", "ref0", "ref1"],
        ["sentence", "paraphrase", "paraphrase"],
    ],
)
def test_several_columns(read, caplog, header):
    assert read([header, *([source, *x] for source, x in GROUPS.items())]) == PAIRS
    assert not caplog.messages


def test_columns_of_other_names_are_joined_on_request(read):
    rows = [["Satz", "so", "anders"], *([source, *x, ""][:3] for source, x in GROUPS.items())]
    with pytest.raises(RbmError, match=r"with \+ between several targets"):
        read(rows)
    assert read(rows, columns=("Satz", "so+anders")) == read(rows, columns=("1", "2+3")) == PAIRS


def test_brackets_in_a_sentence_are_no_list(read):
    targets = ["[laughs] Go on", "('Go on')", '["Go"] on', "[1, 2]", "{name}"]
    pairs = read([["source", "target"], *(["Keep going", target] for target in targets)])
    assert [pair.target for pair in pairs] == targets


def test_what_is_no_list_of_paraphrases_is_skipped_and_named(read, caplog, tmp_path):
    rows = [["a b", "[]"], ["a b", '[{"text": "c d"}]'], ["['a', 'b']", "c d"], ["a b", "c d"]]
    assert read([["source", "target"], *rows]) == [("a b", "c d", None)]
    assert "1 with an empty side (row 2); 2 with a side that is not text" in caplog.text
    assert len(list(iter_pairs(tmp_path / "pairs.csv", keep_all=True))) == 4


def test_a_faulty_row_counts_once(read, caplog):
    read([["text", "paraphrases"], ["", ["a b", "c d"]], ["e f", ["g h"]]])
    assert "skipped 1 row: 1 with an empty side (row 2)" in caplog.text


def test_a_list_can_be_the_text_that_is_wanted(read):
    rows = [["source", "target"], ["a and b", '["a", "b"]']]
    assert read(rows, lists=False) == [(*rows[1], None)]
    assert for_task(DEFAULT_OPTIONS, load_config("seq2seq")).lists is False


def test_a_code_under_a_name_like_the_targets_is_no_paraphrase(read):
    body = [[source, target, "en"] for source, target, _ in PAIRS]
    assert read([["source", "target", "target_l"], *body]) == PAIRS
