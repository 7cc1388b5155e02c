import csv

import pytest

from rbm_tf.data.pairs import ReadOptions, read_pairs


@pytest.fixture
def read(tmp_path):
    """The pairs of a CSV file with these rows."""

    def read(rows, **options):
        with (tmp_path / "pairs.csv").open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows(rows)
        return read_pairs(tmp_path / "pairs.csv", ReadOptions(**options))

    return read
