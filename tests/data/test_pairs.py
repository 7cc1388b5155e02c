"""The reader, on files as people save them."""

import csv
import gzip
import io
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rbm_tf.data.pairs import Pair, ReadOptions, iter_pairs, read_pairs, sentence_key
from rbm_tf.errors import RbmError

PAIRS = [
    Pair("Hello, is the café open?", "Is the café open now?", 1),
    Pair('What does "NA" mean?', "Where is Zoë’s cat; do you know?", 0),
    Pair("NA", "null", 1),
    Pair("Who are you?", "What time is it?", 0),
]
ROWS = [list(pair) for pair in PAIRS]
HEADER = ["question1", "question2", "is_duplicate"]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def labelled(yes, no):
    return table([HEADER, *([s, t, yes if label else no] for s, t, label in ROWS)])


CSV = table([HEADER, *ROWS])
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
SAME_PAIRS = {
    "csv": CSV,
    "tabs": table([HEADER, *ROWS], delimiter="\t"),
    "tabs without quoting": "".join("\t".join(map(str, row)) + "\n" for row in [HEADER, *ROWS]),
    "semicolons": table([HEADER, *ROWS], delimiter=";"),
    "excel's hint": "sep=;\n" + table(ROWS, delimiter=";"),
    "all quoted": table([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "space after comma": table([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "backslashes": CSV.replace('""', '\\"'),
    "pandas": table([["", 0, 1, 2], *([i, *row] for i, row in enumerate(ROWS))]),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "no last line end": CSV.rstrip(),
    "blank rows": "\n" * 300 + CSV.replace("\n", "\n \n,,\n"),
    "trailing delimiter": CSV.replace("\n", ",\n"),
    "title": "My pairs\nExported by,Ana\n\n" + CSV,
    "title and no header": "My pairs\n\n" + table(ROWS),
    "joined with cat": table([HEADER, *ROWS[:2]]) + "\ufeff" + table([HEADER, *ROWS[2:]]),
    "header case": table([[" Question 1", "QUESTION_2", "Is Duplicate"], *ROWS]),
    "column order": table(row[::-1] for row in [HEADER, *ROWS]),
    "provenance": table([["source", *HEADER], *(["web site", *row] for row in ROWS)]),
    "target is the label": table([["text_a", "text_b", "target"], *ROWS]),
    "unknown names": table([["Frage", "Umformulierung", "Label"], *ROWS]),
    "no header": table(ROWS),
    "label first": table([[y, s, t, 70 + i] for i, (s, t, y) in enumerate(ROWS)], delimiter="\t"),
    "floats": labelled("1.0", "0.0"),
    "booleans": labelled("TRUE", "False"),
    "words": labelled("Duplicate", "not duplicate"),
    "ticks": labelled("✔️", "❌").replace("is_duplicate", "Correct?"),
    "utf-8 mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 without mark": CSV.encode("utf-16-be"),
    "utf-32": CSV.encode("utf-32"),
    "windows-1252": CSV.encode("cp1252"),
    "accents apart": CSV.replace("é", "e\u0301"),
    "no-break spaces": CSV.replace("the ", "the\u00a0"),
    "gzip": gzip.compress(CSV.encode("utf-16")),
    "json lines": JSON_LINES,
    "json lines in a fence": f"```json\n{JSON_LINES}```\n",
    "json lines of arrays": "".join(json.dumps(row) + "\n" for row in ROWS),
    "json array": json.dumps(RECORDS, indent=2),
    "json array in an object": json.dumps({"version": 1, "data": RECORDS}),
}


@pytest.fixture
def save(tmp_path):
    def save(content, name="pairs"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("form", SAME_PAIRS)
def test_every_form_gives_the_same_pairs(save, form):
    assert read_pairs(save(SAME_PAIRS[form])) == PAIRS


@pytest.mark.parametrize("form", ["csv", "gzip", "json lines"])
def test_stdin_is_read_and_left_open(save, monkeypatch, form):
    stdin = io.TextIOWrapper(io.BytesIO(save(SAME_PAIRS[form]).read_bytes()))
    monkeypatch.setattr(sys, "stdin", stdin)
    assert read_pairs("-") == PAIRS
    assert not stdin.closed


def test_sentence_key_ignores_only_case_spacing_and_end_punctuation():
    assert sentence_key("What’s  C++ ?") == sentence_key("what's c++") == "what'sc++"
    distinct = ["Learn C?", "Learn C++?", "Learn C#?", "1.5", "15", "?", "!"]
    assert len(set(map(sentence_key, distinct))) == len(distinct)


def test_pairs_without_labels_are_paraphrases(save):
    pairs = read_pairs(save("hello\thi\nthanks\tcheers\n"))
    assert pairs == [Pair("hello", "hi", None), Pair("thanks", "cheers", None)]
    assert [pair.is_paraphrase for pair in [pairs[0], *PAIRS[:2]]] == [True, True, False]


def test_votes_of_six_annotators(save, caplog):
    rows = "".join(f"we had {n}\tthey had {n}\t({n},6)\thttp://t.example/{n}\n" for n in range(7))
    assert [pair.label for pair in read_pairs(save(rows))] == [0, 0, 0, 1, 1, 1]
    assert "1 with an empty or undecided label (row 4)" in caplog.text


def test_quotes_that_never_close_do_not_swallow_rows(save):
    path = save(
        "\ufeffQuality\t#1 ID\t#2 ID\t#1 String\t#2 String\n"
        '1\t11\t12\t"We won, he said.\tHe said they won.\n'
        '0\t13\t14\tIt is over, she said."\t"Go home," she said.\n'
        '1\t15\t16\t"All in quotes."\tHe called it "fine".\n'
    )
    assert read_pairs(path) == [
        Pair('"We won, he said.', "He said they won.", 1),
        Pair('It is over, she said."', '"Go home," she said.', 0),
        Pair('"All in quotes."', 'He called it "fine".', 1),
    ]


def test_a_stray_quote_beside_a_quoted_line_break(save):
    path = save('source,target\r\n"Stray one,b c\r\n"two\r\n\r\nlines","d, e"\r\n5" nail,f g\r\n')
    assert [pair[:2] for pair in read_pairs(path)] == [
        ('"Stray one', "b c"),
        ("two\n\nlines", "d, e"),
        ('5" nail', "f g"),
    ]


@pytest.mark.parametrize("label", [[], [1]])
@pytest.mark.parametrize(
    "text",
    ["Dear Ann,\nis it here?", "Yes, sure, go\nnow", "Pay 1,000 or 2,000\nnow", "a\n\nb, c, d"],
)
def test_line_breaks_among_commas_are_one_cell(save, text, label):
    rows = [[text, "Is it here", *label], ["Call me", text, *label]]
    path = save(table([HEADER[: len(rows[0])], *rows], lineterminator="\r\n"))
    assert [pair[:2] for pair in read_pairs(path)] == [(text, "Is it here"), ("Call me", text)]


@pytest.mark.parametrize(
    ("header", "end"), [("", ""), ("source,target\n", ""), ("source,target,note\n", ",")]
)
def test_a_ragged_row_is_named_and_not_shifted(save, caplog, header, end):
    rows = ["go on,keep going", "Well, stop it,cut it out", "sit down,take a seat", "get up,rise"]
    pairs = read_pairs(save(header + "".join(f"{row}{end}\n" for row in rows)))
    assert [pair.source for pair in pairs] == ["go on", "sit down", "get up"]
    assert f"cells (row {2 + bool(header)})" in caplog.text


def test_a_short_row_is_named(save, caplog):
    assert len(read_pairs(save("source,target,note\na b,c d,x\ne f,g h\n"))) == 2
    assert "row 3 has fewer cells than the header" in caplog.text


FAULTY = """source,target,label
"a
b",c d,1
,e f,1
g h,,0
i j,k l,
m, n,o p,1
,q,1
,r,1
s t,u v,0
"""


def test_one_warning_counts_and_names_the_skipped_rows(save, caplog):
    path = save(FAULTY)
    assert read_pairs(path) == [Pair("a\nb", "c d", 1), Pair("s t", "u v", 0)]
    assert caplog.messages == [
        f"{path}: skipped 6 rows: 4 with an empty side (rows 4, 5, 8, ...); "
        "1 with an empty or undecided label (row 6); 1 with more than 3 cells (row 7)"
    ]


def test_keep_all_yields_a_pair_for_every_row(save):
    pairs = list(iter_pairs(save(FAULTY + "w x,y z,odd\n"), keep_all=True))
    assert len(pairs) == 9
    assert pairs[1:5] == [("", "e f", 1), ("g h", "", 0), ("i j", "k l", None), ("", "", None)]
    assert pairs[-1] == ("w x", "y z", None)
    assert list(iter_pairs(save(""), keep_all=True)) == []


def test_json_values_that_are_not_text_are_skipped(save, caplog):
    values = ['"b"', '{"b": "c"}', "null", '"\\ud83d"', "42"]
    path = save("".join(f'{{"src": "a", "trg": {value}}}\n' for value in values))
    assert read_pairs(path) == [Pair("a", "b", None), Pair("a", "42", None)]
    assert "2 with a side that is not text (rows 2, 4)" in caplog.text


def test_a_guessed_header_is_reported(save, caplog):
    path = save("Vorher\tNachher\nWie spät ist es?\tWie viel Uhr ist es?\n")
    assert len(read_pairs(path)) == 1
    assert "--noheader" in caplog.text
    assert len(read_pairs(path, ReadOptions(header=False))) == 2


def test_a_short_first_pair_is_no_header(save):
    assert (
        len(read_pairs(save("reset password\tforgot password\nWho is it?\tWho is there?\n"))) == 2
    )


def test_ids_that_look_like_labels_are_ignored(save):
    path = save(",test_id,qid1,source,target\n0,0,1,a b,c d\n1,1,3,e f,g h\n")
    assert [pair.label for pair in read_pairs(path)] == [None, None]


def test_rows_stream(save):
    pairs = iter_pairs(save(b"a b\tc d\n" * 5000 + b"\x81\n"))
    assert next(pairs) == Pair("a b", "c d", None)
    with pytest.raises(RbmError, match="row 5001"):
        list(pairs)


@pytest.mark.parametrize(
    ("content", "message", "options", "first"),
    [
        ("a b\tc d\te f\n", "row 1: more than two.*--columns", {"columns": ("3", "1")},
         ("e f", "a b", None)),
        ("source,target,checked\na b,c d,no\n", "row 1: .*'checked'.*--columns",
         {"columns": ("Source", "target", "checked")}, ("a b", "c d", 0)),
        ("source,target,score\na b,c d,4.5\n", "'score'.*--columns",
         {"columns": ("source", "target")}, ("a b", "c d", None)),
        ("a b\tc d\tgood\ne f\tg h\tbad\n" * 2, "column 3.*--columns",
         {"labels": (("good",), ("bad",))}, ("a b", "c d", 1)),
        ("a b\tc d\t-1\ne f\tg h\t1\n", "column 3.*--columns", {"labels": (("1",), ("-1",))},
         ("a b", "c d", 0)),
        ("source,target,label\na b,c d,5\n", "row 2: '5' is not a known label.*--labels",
         {"labels": (("4", "5.0"), ("0",))}, ("a b", "c d", 1)),
        ("a b,c d;e f\ng h,i j;k l\n", "--delimiter", {"delimiter": ";"}, ("a b,c d", "e f", None)),
        ('source,target,label\n"a b,c d,1\ne f",g h,0\n', "row 2: .*--noquoting",
         {"quoting": False}, ('"a b', "c d", 1)),
        ('source,target,label\n"a b,c d,1\ne f",g h,0\n', "row 2: .*--quoting",
         {"quoting": True}, ("a b,c d,1\ne f", "g h", 0)),
        ("Как дела?\tКак жизнь?\n".encode("cp1251"), "row 1: .*--encoding", {"encoding": "cp1251"},
         ("Как дела?", "Как жизнь?", None)),
    ],
)  # fmt: skip
def test_the_flag_that_an_error_names_settles_it(save, content, message, options, first):
    path = save(content)
    with pytest.raises(RbmError, match=message) as error:
        read_pairs(path)
    assert str(error.value).startswith(str(path)) and "\n" not in str(error.value)
    assert read_pairs(path, ReadOptions(**options))[0] == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no pairs"),
        ("source,target\n", "has no pairs"),
        ("Well, it rains.\nNo, it snows.\n", "one column"),
        ("text,category\nWhere is my card?,card arrival\n", "no two columns"),
        ('{"src": "a", "trg": "b"}\n{"src": "a",\n', "row 2, column 13: not valid JSON"),
        ('{"src": "a", "trg": "b"}\n' * 200 + '{"label": 0}\n', "row 201: 'label' first appears"),
        (gzip.compress(CSV.encode())[:-20], "cut short"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as xlsx"),
        (b"PK\x03\x04 and then nothing", "not a readable xlsx"),
    ],
    ids=range(9),
)
def test_unreadable_files_name_the_cause(save, content, message):
    with pytest.raises(RbmError, match=message):
        read_pairs(save(content))


def test_a_missing_file_and_a_directory(tmp_path):
    with pytest.raises(RbmError, match="cannot read: No such file"):
        read_pairs(tmp_path / "missing.csv")
    with pytest.raises(RbmError, match="cannot read"):
        read_pairs(tmp_path)


@pytest.mark.parametrize(
    "names", [("a.src", "a.tgt"), ("src-train.txt", "tgt-train.txt"), ("A.SOURCE", "A.TARGET")]
)
def test_either_aligned_file_finds_the_other(save, names):
    paths = save("a, b\n\nc\td\n", names[0]), save('"e\nf\ng\n\n', names[1])
    expected = [Pair("a, b", '"e', None), Pair("c\td", "g", None)]
    assert read_pairs(paths[0]) == read_pairs(paths[1]) == expected
    assert len(list(iter_pairs(paths[0], keep_all=True))) == 3


def test_aligned_files_of_any_name_must_be_equally_long(save):
    first, second = save("a b\nc d\n", "x.txt"), save("e f\ng h\n", "y.txt")
    assert read_pairs(f"{first},{second}") == [("a b", "e f", None), ("c d", "g h", None)]
    save("e f\n", "y.txt")
    with pytest.raises(RbmError, match=r"x\.txt: row 2: .*y\.txt has ended"):
        read_pairs(f"{first},{second}")


SENTENCES = st.text("ab é😀,;|\t\n\"'\\=", min_size=1, max_size=10).map(str.strip).filter(bool)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(
    pairs=st.lists(
        st.builds(Pair, SENTENCES, SENTENCES, st.integers(0, 1)), min_size=1, max_size=4
    ),
    delimiter=st.sampled_from("\t,;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_a_csv_writer_wrote_is_read_back(
    tmp_path_factory, pairs, delimiter, quoting, encoding
):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(table([HEADER, *pairs], delimiter=delimiter, quoting=quoting).encode(encoding))
    assert read_pairs(path, ReadOptions(quoting=True)) == pairs
    if delimiter == "\t" and any("\t" in text and "\n" in text for p in pairs for text in p[:2]):
        return  # Such a cell can look just like two whole rows with a stray quote each.
    try:
        assert read_pairs(path) == pairs
    except RbmError as error:
        assert "--quoting" in str(error)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(
    st.lists(
        st.sampled_from(
            [b"a b", b"1", b"source", b"target", *(bytes([c]) for c in b'\t,\n"{[]:\0\xff')]
        )
    )
)
def test_any_bytes_give_pairs_or_a_one_line_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "noise"
    path.write_bytes(b"".join(pieces))
    try:
        assert all(pair.source and pair.target for pair in read_pairs(path))
    except RbmError as error:
        assert "\n" not in str(error)
