import pytest

from rbm_tf.augmenting.entities import Annotated, Entities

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
