"""Memory on large inputs, in real processes."""

import pytest

from benchmarks.scale import measure

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("command", ["decode", "score"])
def test_memory_stays_flat_from_ten_thousand_lines_to_a_hundred_thousand(model_dir, command):
    (_, megabytes), (_, more) = (measure(command, x, str(model_dir)) for x in (10_000, 100_000))
    assert more < 1.1 * megabytes


def test_two_million_pairs_are_prepared_in_under_two_gigabytes():
    assert measure("prepare", 2_000_000, "")[1] < 2000
