import json
from importlib.metadata import version

import markdown
import pytest

from rbm_tf.errors import RbmError
from rbm_tf.evaluation.report import EvaluatorScores, Report, Row, generation_rows, method_line

SOURCES = ["a b", "c d", "e f"]
REFERENCES = [["a x"], ["y z"], ["e f"]]
SYSTEMS = {"model": ["a x", "y q", ""]}

REPORT = Report(
    rows=[
        Row("copy the input", "all", 1200, {"rouge1": 200 / 3, "ibleu": -0.001}),
        Row("a|b", "seen", 7, {"rouge1": 100, "ibleu": -20}),
    ],
    evaluator=EvaluatorScores.measure([1, 1], [0.9, 0.8]),
    method="words.",
    decoding="beam 4",
)


def test_rows_for_each_subset_start_with_copying():
    rows = generation_rows(SOURCES, REFERENCES, SYSTEMS, seen=[True, False, False])
    assert [(r.system, r.subset, r.count, round(r.scores["rouge1"])) for r in rows] == [
        ("copy the input", "all", 3, 50),
        ("model", "all", 3, 50),
        ("copy the input", "seen", 1, 50),
        ("model", "seen", 1, 100),
        ("copy the input", "unseen", 2, 50),
        ("model", "unseen", 2, 25),
    ]


@pytest.mark.parametrize(
    ("seen", "subsets"),
    [(None, ["all"]), ([False] * 3, ["all", "unseen"]), ([True] * 3, ["all", "seen"])],
)
def test_empty_and_unknown_subsets(seen, subsets):
    rows = generation_rows(SOURCES, REFERENCES, {}, seen)
    assert [row.subset for row in rows] == subsets
    assert ("not known" in Report(rows=rows, method="m").to_text()) == (seen is None)


@pytest.mark.parametrize(
    ("systems", "seen"),
    [({"model": ["a"] * 4}, None), (SYSTEMS, [True]), ({"copy the input": SOURCES}, None)],
)
def test_input_that_does_not_fit(systems, seen):
    with pytest.raises(RbmError):
        generation_rows(SOURCES, REFERENCES, systems, seen)


def test_text_is_aligned_markdown():
    assert REPORT.to_text().splitlines() == [
        "| System         | Sources          | Count | ROUGE-1 |  iBLEU |",
        "| -------------- | ---------------- | ----: | ------: | -----: |",
        "| copy the input | all              |  1200 |   66.67 |   0.00 |",
        "| a\\|b           | seen in training |     7 |  100.00 | -20.00 |",
        "",
        "| Model     | Positive pairs | Negative pairs | Accuracy |     F1 |",
        "| --------- | -------------: | -------------: | -------: | -----: |",
        "| evaluator |              2 |              0 |   100.00 | 100.00 |",
        "",
        "Decoding: beam 4",
        "",
        "Method: words.",
    ]
    html = markdown.markdown(REPORT.to_text(), extensions=["tables"])
    assert html.count("<table>") == 2
    assert "<td>a|b</td>" in html


def test_json_keeps_its_shape():
    assert json.loads(REPORT.to_json()) == {
        "format_version": 1,
        "rows": [
            {
                "system": "copy the input",
                "subset": "all",
                "count": 1200,
                "scores": {"rouge1": 66.6667, "ibleu": -0.001},
            },
            {
                "system": "a|b",
                "subset": "seen",
                "count": 7,
                "scores": {"rouge1": 100, "ibleu": -20},
            },
        ],
        "evaluator": {"positives": 2, "negatives": 0, "scores": {"accuracy": 100, "f1": 100}},
        "decoding": "beam 4",
        "method": "words.",
    }


def test_absent_parts_keep_their_keys():
    report = Report(rows=[], method="m")
    expected = {"format_version": 1, "rows": [], "evaluator": None, "decoding": None, "method": "m"}
    assert json.loads(report.to_json()) == expected
    assert report.to_text() == "Method: m"


def test_method_line_names_the_tools_that_were_used():
    line = method_line("lower-cased words", meteor=False)
    assert line.startswith("lower-cased words; ")
    assert f"sacrebleu {version('sacrebleu')}" in line
    assert f"rouge-score {version('rouge-score')}" in line
    assert "METEOR" not in line
    assert "METEOR" in method_line("words", meteor=True)
