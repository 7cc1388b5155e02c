import csv
import io

import pytest

from rbm_tf.augmenting.entities import Mention

TEXT, NEW = "fly to La Paz on monday", "on monday, can we go to La Paz?"
SAY = {TEXT: NEW}
SPACED = "on monday , can we go to La Paz ?"
LIMA = Mention("city", "Lima")


def flight(**fields):
    return {"text": TEXT, "intent": "fly", **fields}


@pytest.mark.parametrize(
    ("before", "after", "text"),
    [
        ({"start": 7, "end": 13}, {"start": 24, "end": 30}, NEW),
        ({"start": 7, "end": 12}, {"start": 24, "end": 29}, NEW),
        ({"startPos": 7, "endPos": 12}, {"startPos": 24, "endPos": 29}, NEW),
        ({"offset": 7, "length": 6}, {"offset": 24, "length": 6}, NEW),
        ({"location": [7, 13]}, {"location": [24, 30]}, NEW),
        ({"span": [2, 3]}, {"span": [7, 8]}, SPACED),
        ({"span": [5]}, {"span": [1]}, SPACED),
        ({"start": 2, "end": 4, "value": "La Paz"}, {"start": 7, "end": 9}, SPACED),
        ({"start": 2, "stop": 3, "text": "La Paz"}, {"start": 7, "stop": 8}, SPACED),
        (
            {"start": 7, "end": 13, "token_start": 2, "token_end": 4},
            {"start": 25, "end": 31, "token_start": 7, "token_end": 9},
            SPACED,
        ),
    ],
)
def test_offsets_move_as_they_are_counted(rewrite, before, after, text):
    new = rewrite.new(flight(entities=[{"type": "x", **before}]), say=SAY)
    assert new == flight(text=text, entities=[{"type": "x", **before, **after}])


def test_offsets_may_count_an_emoji_twice_and_a_doubtful_way_is_named(rewrite, caplog):
    record = flight(text="😀 to La Paz", entities=[[6, 12, "city"]])
    assert rewrite.new(record, say={"😀 to La Paz": "😀😀 La Paz"})["entities"] == [[5, 11, "city"]]
    assert not caplog.text
    rewrite.new(flight(entities=[{"start": 1, "end": 2, "type": "x"}]))
    assert "took them for words, with the end left out" in caplog.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("O O B-to I-to O B-day", "O B-day O O O O O B-to I-to O"),
        ("O O I-to I-to O I-day", "O I-day O O O O O I-to I-to O"),
        ("O O B-to E-to O S-day", "O S-day O O O O O B-to E-to O"),
        ("O O B-to L-to O U-day", "O U-day O O O O O B-to L-to O"),
        ("O O to to O day", "O day O O O O O to to O"),
    ],
)
def test_tags_keep_their_scheme(rewrite, before, after):
    assert rewrite.new(flight(slots=before), say=SAY) == flight(text=SPACED, slots=after)
    assert rewrite.new(flight(labels=before.split()), say=SAY)["labels"] == after.split()


def test_tokens_and_numbered_tags_need_no_text_or_label(rewrite, caplog):
    record = {
        "id": "a",
        "tokens": TEXT.split(),
        "pos_tags": [1] * 6,
        "ner_tags": [0, 0, 3, 4, 0, 1],
    }
    assert rewrite.new(record, say=SAY) == {
        "id": "a",
        "tokens": SPACED.split(),
        "pos_tags": [-1] * 10,
        "ner_tags": [0, 1, 0, 0, 0, 0, 0, 3, 4, 0],
    }
    assert "parts of speech" in caplog.text


@pytest.mark.parametrize(
    ("text", "tags", "wording", "expected"),
    [
        ("is it Oslo?", "O O B-x", "Oslo, is it?", ("Oslo, is it?", "B-x O O")),
        ("it 's Oslo", "O O B-x", "isn't it Oslo's", ("is n't it Oslo 's", "O O O B-x O")),
        ("at 9 a.m.", "O B-x I-x", "9 a.m. (or p.m.)", ("9 a.m. ( or p.m. )", "B-x I-x O O O O")),
        ("a or b", "I-x O I-x", "b a", ("b a", "I-x B-x")),
    ],
)
def test_new_words_are_cut_as_the_source_is(rewrite, text, tags, wording, expected):
    new = rewrite.new(flight(text=text, tags=tags), say={text: wording})
    assert (new["text"], new["tags"]) == expected


def test_a_marked_copy_agrees_with_the_text_with_or_without_slots(rewrite):
    plain = {"partition": "train", "intent": "hi", "utt": "hi there", "annot_utt": "hi there"}
    marked = {**plain, "utt": TEXT, "annot_utt": "fly to [city : La Paz] on [date : monday]"}
    assert rewrite.new(plain, marked)["annot_utt"] == "please hi there"
    for columns in None, ("annot_utt", "intent"):
        assert rewrite.new(marked, plain, say=SAY, columns=columns) == {
            **marked,
            "utt": NEW,
            "annot_utt": "on [date : monday], can we go to [city : La Paz]?",
        }


def test_a_swap_reaches_every_annotation_of_the_entity(rewrite):
    def record(city, span, tags):
        text = f"to {city} now"
        return {
            "sentence": text,
            "sentence_annotation": f"to [city : {city}] now",
            "intent": "fly",
            "tokens": [{"surface": x, "id": i, "pos": "_"} for i, x in enumerate(text.split())],
            "entities": [{"span": span, "type": "city", "value": city}],
            "bio": tags,
        }

    before = record("La Paz", [1, 2], "O B-city I-city O")
    assert rewrite.new(before, swap=LIMA) == record("Lima", [1], "O B-city O")


@pytest.mark.parametrize(
    ("titles", "before", "after"),
    [
        ("tokens,tags", ["['to', 'Oslo']", "O B-x"], ['["please", "to", "Oslo"]', "O O B-x"]),
        (
            "tokens,tags",
            ["['to' 'Oslo']", "['O' 'B-x']"],
            ["['please' 'to' 'Oslo']", "['O' 'O' 'B-x']"],
        ),
        ("slots", ["3:7:city"], ["10:14:city"]),
        ("entity,start,end", ["city", "3", "7"], ["city", "10", "14"]),
        (
            "found",
            ['[{"start": 3, "end": 7, "type": "x"}]'],
            ['[{"start": 10, "end": 14, "type": "x"}]'],
        ),
        ("note,start,end", ["audio", "30", "70"], ["audio", "30", "70"]),
    ],
)
def test_a_tables_cells_fit_the_new_wording_in_their_own_spelling(rewrite, titles, before, after):
    stream = io.StringIO()
    csv.writer(stream).writerows(
        [["text", "intent", *titles.split(",")], ["to Oslo", "a", *before]]
    )
    rows = list(csv.reader(io.StringIO(rewrite(stream.getvalue()))))
    assert rows[1:] == [["to Oslo", "a", *before, ""], ["please to Oslo", "a", *after, "to Oslo"]]


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"tags": "O O B-city"}, "more or fewer tags"),
        ({"tokens": ["fly", "paz"]}, "tokens are not those"),
        ({"parse": f"[IN:FLY {TEXT} ]"}, "markup of an unknown form"),
        ({"entities": [{"start": 7, "end": 13, "word_index": 2}]}, "unknown form"),
    ],
)
def test_what_would_go_stale_is_not_paraphrased(rewrite, fields, fault):
    assert rewrite.json([flight(**fields)]) == [flight(**fields)]
    assert fault in rewrite.faults[0][1]


def test_a_text_of_any_name_is_told_from_its_tokens_and_from_their_count(rewrite):
    record = {"phrase": "go on", "tokens": ["go", "on"], "intent": "a"}
    assert rewrite.new(record) == {
        **record,
        "phrase": "please go on",
        "tokens": ["please", "go", "on"],
    }
    assert rewrite.new({**record, "tokens": 2})["phrase"] == "please go on"


def test_entities_may_first_appear_after_many_rows(rewrite):
    rows = "text,intent,entities\n" + "go,a,\n" * 300 + 'to Oslo,a,"[[3, 7]]"\n'
    assert rewrite(rows).endswith('please to Oslo,a,"[[10, 14]]",to Oslo\r\n')


@pytest.mark.parametrize("end", ["", " O"])
@pytest.mark.parametrize("spell", [str, str.split])
def test_bos_and_eos_stay_around_the_words(rewrite, spell, end):
    def record(words, tags):
        return {"tokens": spell(f"BOS {words} EOS"), "slots": spell(f"O {tags}{end}"), "intent": 1}

    found = rewrite.new(record("to Oslo now", "O B-city O"), say={"to Oslo now": "Oslo it is"})
    assert found == record("Oslo it is", "B-city O O")


def test_bos_and_eos_work_between_commas_but_not_beside_offsets(rewrite):
    found = rewrite("text,tags,intent\nBOS to Oslo EOS,O O B-city O,fly\n")
    assert found.endswith("BOS please to Oslo EOS,O O O B-city O,fly,to Oslo\r\n")
    record = flight(text="BOS to Oslo EOS", tags="O O B-city O", entities=[[7, 11, "city"]])
    assert rewrite.json([record]) == [record]
    assert "BOS and EOS" in rewrite.faults[0][1]


@pytest.mark.parametrize(
    ("key", "spell"),
    [
        ("positions", lambda start, end: {"city": [start, end]}),
        ("entityLabels", lambda a, b: [{"entityName": "x", "startIndex": a, "endIndex": b - 1}]),
    ],
)
def test_offsets_under_a_telling_name_need_no_type(rewrite, key, spell):
    assert rewrite.new(flight(**{key: spell(7, 13)}), say=SAY)[key] == spell(24, 30)


@pytest.mark.parametrize(
    "fields",
    [
        {"mentions": 3},
        {"mentions": ["user 12"]},
        {"start_time": 0, "end_time": 3, "type": "call"},
        {"dataset": "nlu_evaluation"},
    ],
)
def test_fields_that_only_sound_like_annotations_are_copied(rewrite, fields):
    assert rewrite.new(flight(**fields), say=SAY) == flight(text=NEW, **fields)


def test_a_slot_needs_no_space_after_its_colon(rewrite):
    found = rewrite.new(flight(text="to [city:La Paz]"), swap=LIMA)
    assert found["text"] == "to [city:Lima]"
