import numpy as np
import pytest

from rbm_tf.training.engine.heatmaps import attention_map, value_map

pytestmark = pytest.mark.filterwarnings("error")

# The ends of the ColorBrewer scales.
FULL_ATTENTION, FULL_COPY = (8, 48, 107), (127, 39, 4)
LOWEST_VALUE, HIGHEST_VALUE = (165, 0, 38), (49, 54, 149)
AWKWARD = ["$x^$", "$\\bad{$", "太阳", "🦜", "सूरज", "</s>", "a\nb\x00", "", "w" * 500]


def centre(image, colour):
    """Where a cell of this colour is, as (y, x)."""
    assert image.dtype == np.uint8
    pixels = np.argwhere((np.abs(image.astype(int) - colour) <= 1).all(axis=-1))
    assert len(pixels) > 300
    return np.median(pixels, axis=0)


def test_attention_has_outputs_down_sources_across_and_the_switch_beside():
    def draw(attention):
        return attention_map(["a", "b", "c"], ["x", "y"], np.array(attention), np.array([0, 1.0]))

    first, last = draw([[1.0, 0, 0], [0, 0, 0]]), draw([[0, 0, 0], [0, 0, 1.0]])
    shift = centre(last, FULL_ATTENTION) - centre(first, FULL_ATTENTION)
    assert shift == pytest.approx([30, 60], abs=2)
    down, across = centre(last, FULL_COPY) - centre(last, FULL_ATTENTION)
    assert abs(down) < 8
    assert across > 30


@pytest.mark.parametrize(("low", "high"), [(0.1, 0.9), (-40, 250)])
def test_values_of_any_scale_span_the_colours(low, high):
    middle = (low + high) / 2
    image = value_map([["a"], ["b", "c"]], [[low, 1e9], [middle, high]])
    assert (centre(image, HIGHEST_VALUE) - centre(image, LOWEST_VALUE) > 20).all()


def test_any_word_can_be_drawn_without_warnings(caplog):
    count = len(AWKWARD)
    attention = attention_map(AWKWARD, AWKWARD, np.eye(count + 2), np.zeros(count + 2))
    values = value_map([AWKWARD], [[np.nan, np.inf, *[0.5] * (count - 2)]])
    assert max(*attention.shape, *values.shape) < 1000
    assert not [record for record in caplog.records if "font cache" not in record.message]


def test_nothing_to_draw():
    assert attention_map(["a"], [], np.zeros((0, 1)), np.zeros(0)).shape[2] == 3
    assert value_map([], []).shape[2] == value_map([[]], [[]]).shape[2] == 3
