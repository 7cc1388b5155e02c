import pytest

from rbm_tf.augmenting.entities import Annotated, Entities

ROLES = '[Oslo]{"entity": "city", "role": "from"} to [Lima][{"entity": "a"}, {"entity": "b"}]'


@pytest.mark.parametrize(
    ("text", "paraphrase", "expected"),
    [
        (ROLES, "Lima from Oslo", " from ".join(ROLES.split(" to ")[::-1])),
        ("pay [5](sum) of 55", "of 55 pay 5", "of 55 pay [5](sum)"),
        ("the [5](day)th", "on the 5th", "on the [5](day)th"),
        ("Bo met [Bo](name)", "Bo saw Bo in Bonn", "Bo saw [Bo](name) in Bonn"),
        ("去[東京](city)吗", "请去東京吗", "请去[東京](city)吗"),
        ("use [first name] here", "put [first name] here", "put [first name] here"),
        ("to [Oslo](city)", "to oslo", None),
        ("to [Oslo](city)", "Oslo or Oslo", None),
        ("[a b](x) [b c](y)", "a b c", None),
    ],
)
def test_an_annotation_follows_its_words_or_the_paraphrase_is_refused(text, paraphrase, expected):
    assert Entities(Annotated(text)).carried_to(paraphrase) == (expected and Annotated(expected))
