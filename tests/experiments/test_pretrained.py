from experiments.pretrained import CONFIG, for_both
from experiments.records import load_judgements, save_judgement
from experiments.rows import PRETRAINED_RBM_SL
from rbm_tf.config.presets import load_config
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits


def test_nothing_that_the_first_setting_holds_out_is_learned_from_in_either_order():
    a, b, c, d = (Pair(f"What is {x}?", f"Define {x}.", 1) for x in "abcd")
    first = Splits([c], [a], [Pair("define b", "what is b", 1), d])
    assert for_both(first, Splits([a, c], [b, c], [d])) == Splits([c], [c], [d])


def test_its_rows_are_decoded_as_the_others_are():
    ours, theirs = (
        load_config(x).decode.model_dump(exclude={"ban_unknown"}) for x in (CONFIG, "quora2")
    )
    assert ours == theirs


def test_an_evaluators_scores_come_back_under_its_row(tmp_path):
    save_judgement(tmp_path, PRETRAINED_RBM_SL, {"accuracy": 1.5})
    assert load_judgements(tmp_path) == {PRETRAINED_RBM_SL: {"accuracy": 1.5}}
