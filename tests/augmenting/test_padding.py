import pytest

import rbm_tf
from rbm_tf.augmenting.entities import Annotated, Entities
from rbm_tf.augmenting.padding import is_padded


@pytest.mark.parametrize(
    ("example", "paraphrase", "padded"),
    [
        ("[blue](colour)", "blue is missing", True),
        ("[blue](colour)", "blue-grey", True),
        ("[12](count) [roses](item)!", "12 roses was!", True),
        ("from [Bonn](city) to [Riga](city)", "from Bonn to get Riga", True),
        ("the [blue](colour) one, thanks", "the blue is one, thanks", True),
        ("to [Riga](city)", "to Riga, please", False),
        ("reserve [Riga](city)", "arrange Riga on", True),
        ("reserve [Riga](city)", "book Riga", False),
        ("turn [the fan](device) on", "switch the fan on", False),
        ("nope, thank you", "nobody", True),
        ("invoice", "invoice was", True),
        ("goodbye", "see you later", False),
        ("is it on", "is it switched on", False),
        ("[東京](city)に行きたい", "東京へ行きたいです", False),
    ],
)
def test_what_only_pads_a_short_example(example, paraphrase, padded):
    assert is_padded(Entities(Annotated(example)), paraphrase) == padded


def test_a_bare_entity_with_offsets_gets_a_sound_rewrite_or_none(script):
    script["Riga"] = ["Riga was", "Riga, please"]
    record = {"text": "Riga", "intent": "inform", "entities": [[0, 4, "city"]]}
    assert [x["text"] for x in rbm_tf.augment([record])] == ["Riga", "Riga, please"]
