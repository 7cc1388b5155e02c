import html
import re

import numpy as np
import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.text.text_plugin import text_array_to_html

from rbm_tf.errors import RbmError
from rbm_tf.training.engine.summaries import Summaries

MARKUP = [
    "**bold** _slanted_ # title",
    "<b>bold</b> <script>x</script> <!-- note",
    "<unk> </s>",
    "a | b \\| c \\",
    "`code` ``` ~~~",
    "```\n# out of the fence\n````",
    "[link](page.html) ![image](x.png) <http://localhost/>",
    "[name]: page.html",
    "$x^2$ &amp; &#60; & ;",
    "one\n\n    two\n---",
    "太阳 😀 é",
    "",
]


def logged(log_dir, tag):
    """Each step's value, as TensorBoard's own loader reads it."""
    accumulator = EventAccumulator(str(log_dir)).Reload()
    return [(e.step, tf.make_ndarray(e.tensor_proto)) for e in accumulator.Tensors(tag)]


def page(log_dir, tag):
    [(_, text)] = logged(log_dir, tag)
    return text_array_to_html(text, enable_markdown=True)


def elements(markup):
    return set(re.findall(r"<([^/\s>]+)", markup))


def test_scalars_can_be_read_at_once(tmp_path):
    with Summaries(tmp_path / "new") as summaries:
        summaries.scalars("train", {"loss": np.float32(2.5), "length": 9}, step=3)
        assert logged(tmp_path / "new", "train/loss") == [(3, 2.5)]
        assert logged(tmp_path / "new", "train/length") == [(3, 9)]


@pytest.mark.parametrize("text", MARKUP)
def test_table_cells_stay_text(tmp_path, text):
    with Summaries(tmp_path) as summaries:
        summaries.table("samples", [text, "b"], [["c", text]], step=0)
    markup = page(tmp_path, "samples")
    assert elements(markup) <= {"table", "thead", "tbody", "tr", "th", "td", "br"}
    cells = re.findall(r"<t[hd]>(.*?)</t[hd]>", markup)
    assert [html.unescape(cell.replace("<br>", "\n")) for cell in cells] == [text, "b", "c", text]


@pytest.mark.parametrize("text", MARKUP)
def test_code_stays_text(tmp_path, text):
    with Summaries(tmp_path) as summaries:
        summaries.code("config", f"key:\n{text}\n  end\n", step=0)
    markup = page(tmp_path, "config")
    assert elements(markup) == {"pre", "code"}
    assert html.unescape(re.sub("<.*?>", "", markup)) == f"key:\n{text}\n  end\n"


def test_characters_that_cannot_be_shown_are_marked(tmp_path):
    with Summaries(tmp_path) as summaries:
        summaries.table("samples", ["h"], [["a\x00b\x02c\udc80d\r\ne"]], step=0)
    assert "<td>a\ufffdb\ufffdc\ufffdd<br>e</td>" in page(tmp_path, "samples")


def test_images_keep_their_sizes_and_pixels(tmp_path):
    random = np.random.default_rng(0)
    images = [random.integers(256, size=shape, dtype=np.uint8) for shape in [(2, 5, 3), (4, 3, 3)]]
    with Summaries(tmp_path) as summaries:
        summaries.images("attention", images, step=1)
    for tag, image in zip(["attention/1", "attention/2"], images, strict=True):
        [(_, (_width, _height, png))] = logged(tmp_path, tag)
        np.testing.assert_array_equal(tf.io.decode_png(png), image)


def test_resuming_drops_what_the_killed_run_logged_after_its_checkpoint(tmp_path):
    with Summaries(tmp_path) as killed:
        for step in range(5):
            killed.scalars("train", {"loss": 1}, step)
    # Files are read in order of name, which is by chance for two made within a second.
    next(tmp_path.iterdir()).rename(tmp_path / "events.out.tfevents.0")
    with Summaries(tmp_path) as resumed:
        resumed.discard_from(2)
        resumed.scalars("train", {"loss": 7}, step=2)
    assert logged(tmp_path, "train/loss") == [(0, 1), (1, 1), (2, 7)]


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RbmError, match="cannot write"):
        Summaries(tmp_path / "file" / "logs")
