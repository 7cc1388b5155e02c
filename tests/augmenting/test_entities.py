import pytest

from rbm_tf.augmenting.entities import MAX_ENTITIES, Annotated, Entities, Mention

ROLES = '[Oslo]{"entity": "city", "role": "from"} to [Lima][{"entity": "a"}, {"entity": "b"}]'


@pytest.mark.parametrize(
    ("text", "paraphrase", "expected"),
    [
        (ROLES, "Lima from Oslo", " from ".join(ROLES.split(" to ")[::-1])),
        ("pay [5](sum) of 55", "of 55 pay 5", "of 55 pay [5](sum)"),
        ("the [5](day)th", "on the 5th", "on the [5](day)th"),
        ("[Bo](x) met [Bo](x)", "Bo saw Bo in Bonn", "[Bo](x) saw [Bo](x) in Bonn"),
        ("[2](men) men, [2](kids) kids", "2 kids, 2 men", None),
        ("去[東京](city)吗", "请去東京吗", "请去[東京](city)吗"),
        ("use [first name] here", "put [first name] here", "put [first name] here"),
        ("to [Oslo](city)", "to oslo", None),
        ("to [Oslo](city)", "Oslo or Oslo", None),
        ("[a b](x) [b c](y)", "a b c", None),
        (
            "at [time : six am] on [date : friday]",
            "friday, six am",
            "[date : friday], [time : six am]",
        ),
        ('a [b]{"entity": "x", "value": "[1]"}', "b a", '[b]{"entity": "x", "value": "[1]"} a'),
        ('a [b][{"entity": "x", "value": "[1]"}]', "b a", '[b][{"entity": "x", "value": "[1]"}] a'),
    ],
)
def test_an_annotation_follows_its_words_or_the_paraphrase_is_refused(text, paraphrase, expected):
    assert Entities(Annotated(text)).carried_to(paraphrase) == (expected and Annotated(expected))


@pytest.mark.parametrize(
    "entities", [[{"entity": "city", "value": "Oslo"}], {"to": "Oslo"}, "Oslo"]
)
def test_words_that_are_only_quoted_are_kept(entities):
    found = Entities(Annotated("to Oslo", entities))
    assert (found.phrases, found.carried_to("to Norway")) == (["Oslo"], None)
    assert found.carried_to("for Oslo") == ("for Oslo", entities)


@pytest.mark.parametrize(
    "entities",
    [
        [{"startPos": 3, "endPos": 6}],
        [{"start": "3", "end": "7"}],
        [{"start": 3, "end": 7, "token_start": 1}],
        "3:7:city",
    ],
)
def test_offsets_in_an_unknown_form_are_refused(entities):
    with pytest.raises(ValueError, match="unknown form"):
        Entities(Annotated("to Oslo", entities))


def test_listed_entities_do_not_come_to_overlap():
    assert Entities(Annotated("a b, b c", [[0, 3, "x"], [5, 8, "y"]])).carried_to("a b c") is None


LIMA, NYC = Mention("city", "La Paz"), Mention("city", "NYC", "New York (NY)")


@pytest.mark.parametrize(
    ("text", "other", "expected"),
    [
        ("[Oslo](city) at [six](time)", LIMA, "[La Paz](city) at [six](time)"),
        ("[Oslo](city:OSL)", LIMA, "[La Paz](city)"),
        ("[Oslo](city)", NYC, '[NYC]{"entity": "city", "value": "New York (NY)"}'),
        ('[Oslo]{"entity":"city","role":"to"}', LIMA, '[La Paz]{"entity":"city","role":"to"}'),
        ("to [city : Oslo]", NYC, "to [city : NYC]"),
        ("to [Oslo](city)", Mention("city", "a]b"), None),
    ],
)
def test_a_marked_entity_is_swapped(text, other, expected):
    entities = Entities(Annotated(text))
    assert entities.mentions[0][:2] == ("city", "Oslo")
    assert entities.swapped(0, other) == (expected and Annotated(expected))


def test_a_swap_moves_later_offsets_and_renews_the_value():
    city = {"start": 0, "end": 4, "entity": "city", "role": "to", "value": "OSL", "text": "Oslo"}
    entities = Entities(Annotated("Oslo at six", [city, [8, 11, "time"]]))
    assert entities.mentions == [("city", "Oslo", "OSL"), ("time", "six", None)]
    new = {**city, "end": 6, "value": "La Paz", "text": "La Paz"}
    assert entities.swapped(0, LIMA) == ("La Paz at six", [new, [10, 13, "time"]])


def test_a_quoted_entity_is_swapped_and_a_nested_one_is_not():
    quoted = Entities(Annotated("to Oslo", {"city": "Oslo"}))
    assert quoted.swapped(0, LIMA) == ("to La Paz", {"city": "La Paz"})
    assert Entities(Annotated("Oslo S", [[0, 6, "stop"], [0, 4, "city"]])).mentions == []


@pytest.mark.parametrize(
    "example",
    [
        lambda n: Annotated("[a](x) " * n),
        lambda n: Annotated("a " * n, [[2 * i, 2 * i + 1, "x"] for i in range(n)]),
        lambda n: Annotated("a", {f"slot{i}": "a" for i in range(n)}),
    ],
)
def test_the_number_of_entities_has_a_limit(example):
    assert len(Entities(example(MAX_ENTITIES)).phrases) == MAX_ENTITIES
    with pytest.raises(ValueError, match="more than 2,000 entities"):
        Entities(example(MAX_ENTITIES + 1))
