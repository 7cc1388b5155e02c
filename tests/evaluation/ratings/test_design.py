import collections

import pytest

from rbm_tf.data.pairs import Pair
from rbm_tf.evaluation.ratings.design import design_study

PAIRS = [Pair(f"source {i}", f"target {i}", 1) for i in range(60)]
SYSTEMS = {name: [f"{name} {i}" for i in range(60)] for name in "ab"}


@pytest.mark.parametrize("raters", [2, 3, 4, 7])
def test_two_raters_for_each_item_with_even_loads_and_all_partners(raters):
    key = design_study(PAIRS, SYSTEMS, 50, raters, seed=0)
    assert (key.source_count, len(key.items)) == (50, 150)
    partners = {tuple(a.rater for a in item.assignments) for item in key.items}
    assert all(first < second for first, second in partners)
    assert len(partners) == raters * (raters - 1) // 2
    loads = [len(key.sheet(rater + 1)) for rater in range(raters)]
    assert sum(loads) == 300 and max(loads) - min(loads) <= 1


def test_a_rows_place_tells_nothing_of_its_system():
    first_rows = collections.Counter(
        design_study(PAIRS, SYSTEMS, 2, 2, seed).sheet(1)[0][1].systems[0] for seed in range(150)
    )
    assert len(first_rows) == 3 and min(first_rows.values()) > 30


def test_the_seed_decides_everything():
    first, again, other = (design_study(PAIRS, SYSTEMS, 9, 3, seed) for seed in (0, 0, 1))
    assert first == again and first.items != other.items


def test_identical_outputs_share_an_item_only_within_a_source():
    key = design_study(PAIRS[:2], {"a": ["x y", "x y"], "b": [" x  y", "target 1"]}, 2, 2, 0)
    assert [(item.pair, item.paraphrase, item.systems) for item in key.items] == [
        (1, "x y", ["a", "b"]),
        (1, "target 0", ["reference"]),
        (2, "x y", ["a"]),
        (2, "target 1", ["b", "reference"]),
    ]


def test_a_repeated_source_is_sampled_once(caplog):
    pairs = [Pair("Why?", "x", 1), Pair("why", "y", 1), Pair("How?", "z", 1)]
    assert design_study(pairs, {"a": ["p", "q", "r"]}, 3, 2, 0).source_count == 2
    assert "2 different sources, not 3" in caplog.text
