import gzip
import io
import json

import openpyxl
import pytest
import yaml

from rbm_tf import RbmError

CSV = 'id,text,intent\n7,"open the café, now",open\n8,NA,null\n'
EXPECTED = (
    "id,text,intent,augmented_from\n"
    '7,"open the café, now",open,\n7,"please open the café, now",open,"open the café, now"\n'
    "8,NA,null,\n8,please NA,null,NA\n"
)


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
        sheet.cell(sheet.max_row, 1).data_type = "s"
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.replace("\n", "\r\n\r\n").encode("utf-16"),
        CSV.encode("cp1252"),
        gzip.compress(CSV.encode("utf-8-sig")),
        "id\ttext\tintent\n7\topen the café, now\topen\n8\tNA\tnull\n",
        workbook(
            [["id", "text", "intent"], ["7", "open the café, now", "open"], ["8", "NA", "null"]]
        ),
    ],
)
def test_a_table_keeps_its_rows_and_columns_and_marks_the_new_rows(augmented, content):
    assert augmented(content, "out.csv") == EXPECTED


@pytest.mark.parametrize(
    ("top", "expected_top"),
    [
        ("", ""),
        ("Intent;TEXT\n", "Intent;TEXT;augmented_from\n"),
        ("Intent name;What they said\n", "Intent name;What they said;augmented_from\n"),
        ("My data\n\nAbsicht;Satz\n", "My data\nAbsicht;Satz;augmented_from\n"),
    ],
)
def test_the_header_may_be_unknown_or_absent_and_the_delimiter_stays(
    augmented, top, expected_top, caplog
):
    assert augmented(top + "a;go on\nb;stop it\n") == expected_top + (
        "a;go on;\na;please go on;go on\nb;stop it;\nb;please stop it;stop it\n"
    )
    assert ("for a header" in caplog.text) == (top not in ("", "Intent;TEXT\n"))


def test_the_outputs_name_picks_tabs_and_gzip(augmented, tmp_path):
    augmented("text,label\ngo,a\n", "out.tsv.gz")
    lines = gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).decode().splitlines()
    assert lines == ["text\tlabel\taugmented_from", "go\ta\t", "please go\ta\tgo"]


def test_columns_that_cannot_be_told_are_asked_for(augmented):
    content = "first,second,kind\ngo on,stop it,a\nsit down,stand up,a\n"
    with pytest.raises(RbmError, match=r"--columns=TEXT,LABEL.*2 \('second'\)"):
        augmented(content)
    assert "go on,please stop it,a,stop it\n" in augmented(content, columns=("Second", "3"))


def test_rows_that_are_no_examples_are_named_and_copied(augmented, caplog):
    found = augmented("text,label\ngo,a\nstop\n,a\nwell, then,a\n").splitlines()
    assert found[3:] == ["stop,,", ",a,", "well, then,a,"]
    assert "1 with no label (row 3); 1 with no text (row 4); 1 with more than 2" in caplog.text


def test_no_cell_becomes_a_formula(augmented):
    found = augmented(workbook([["text", "label"], ["=1+1", -5]]), script={"=1+1": ["@sum"]})
    assert found.splitlines()[1:] == [" =1+1,-5,", " @sum,-5, =1+1"]


def test_a_note_beside_a_workbooks_row_is_kept(augmented):
    found = augmented(workbook([["text", "label"], ["go", "a", "note"]])).splitlines()
    assert found == ["text,label,,augmented_from", "go,a,note,", "please go,a,note,go"]


def test_an_annotation_is_not_taken_for_a_label(augmented):
    with pytest.raises(RbmError, match="1 with a label that has parts"):
        augmented('[{"text": "to Oslo", "label": [[3, 7, "city"]]}]')


def test_json_keeps_its_types_its_wrapping_and_its_offsets(augmented):
    entity = {"start": 3, "end": 7, "entity": "city"}
    record = {"text": "to Oslo", "intent": 3, "entities": [entity], "tags": [None, "\ud83d"]}
    moved = [{**entity, "start": 10, "end": 14}]
    new = {**record, "text": "please to Oslo", "entities": moved, "augmented_from": "to Oslo"}
    assert [json.loads(x) for x in augmented(json.dumps(record)).splitlines()] == [record, new]
    assert json.loads(augmented(json.dumps([record]))) == [record, new]
    assert augmented.model.kept == {"to Oslo": ["Oslo"]}

    def wrapped(*records):
        return {"rasa_nlu_data": {"common_examples": [*records], "lookup_tables": [{"a": 1}]}}

    assert json.loads(augmented(json.dumps(wrapped(record)))) == wrapped(record, new)
    found = augmented('[["go on", "a"], ["stop it", "b"]]', "out.jsonl")
    assert found.splitlines()[:2] == ['["go on", "a"]', '["please go on", "a", "go on"]']


def test_offsets_in_a_cell_are_moved_and_wrong_ones_are_reported(augmented, caplog):
    rows = """text,intent,entities\nto Oslo,a,"[(3, 7, 'city')]"\nto Lima,a,"[[3, 99]]"\n"""
    assert 'please to Oslo,a,"[[10, 14, ""city""]]",to Oslo\n' in augmented(rows)
    assert "1 with an entity's offsets outside the text (row 3)" in caplog.text


RASA = """version: "3.1"
nlu:
{0}# Flights
{0}- intent: yes
{0}  metadata: {{owner: web}}
{0}  examples: |
{0}    - fly to [Oslo](city): now # no comment
{0}- synonym: Oslo
{0}  examples: |
{0}    - oslo city
{0}- intent: greet
{0}  examples:
{0}  - text: |
{0}      hello
{0}    metadata:
{0}      mood: good
"""
AFTER = "\n# Other data\nresponses: {}\n"


@pytest.mark.parametrize(("indent", "after"), [("", AFTER), ("  ", AFTER), ("", "")])
def test_rasa_data_keeps_its_text_and_gains_marked_examples(augmented, indent, after):
    before = RASA.format(indent)
    found = augmented(before + after)
    assert found.startswith(before)
    assert found.endswith(after)
    source = "fly to [Oslo](city): now # no comment"
    flight = {"text": f"please {source}", "metadata": {"augmented_from": source}}
    greeting = {"text": "please hello", "metadata": {"mood": "good", "augmented_from": "hello"}}
    assert yaml.load(found, yaml.BaseLoader)["nlu"][3:] == [
        {"intent": "yes", "metadata": {"owner": "web"}, "examples": [flight]},
        {"intent": "greet", "examples": [greeting]},
    ]
    assert augmented.model.kept["fly to Oslo: now # no comment"] == ["Oslo"]
    assert augmented(found, script={"fly to Oslo: now # no comment": [], "hello": []}) == found


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        ("", "out", "has no examples"),
        ("text,label\n", "out", "has no examples"),
        ("go on\nstop it\n", "out", "needs a text and a label"),
        ("nlu:\n- intent: [a\n", "out", "not valid YAML"),
        ("nlu:\nstories: []\n", "out", "expected Rasa's"),
        (CSV, "out.json", "can only be written as .csv or .tsv"),
        (CSV, "in", "is the input"),
        (CSV, ".", "must be a file"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(augmented, tmp_path, content, output, message):
    with pytest.raises(RbmError, match=message):
        augmented(content, output)
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_a_large_array_inside_an_object_comes_out_whole(augmented, monkeypatch):
    monkeypatch.setattr("rbm_tf.data.reading.json_records.MAX_LINE_LENGTH", 10)
    record = {"text": "go on", "intent": 3}
    document = {"tags": ["a b"], "data": [record], "end": {"count": 1.0}}
    new = {**record, "text": "please go on", "augmented_from": "go on"}
    assert json.loads(augmented(json.dumps(document))) == {**document, "data": [record, new]}


def test_json_as_deep_as_the_limit_is_written_again(augmented):
    found = augmented('[{"text": "go on", "intent": "a", "x": ' + "[" * 999 + "]" * 999 + "}]")
    assert found.count("[") == 1 + 2 * 999
