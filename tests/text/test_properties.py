"""A base's tokenizer files, and the spans that the generator must not change."""

import json

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from rbm_tf.errors import RbmError
from rbm_tf.text.spans.protected import protect
from rbm_tf.text.subwords.loading import load_tokenizer
from rbm_tf.text.tokenizer import to_strings, to_tensor
from tests.properties import EDITS, SWAPS, at_worst_refused, damaged, misshapen, seeded, texts
from tests.tiny_tokenizers import KINDS, write_tokenizer

WORDS = texts(["go", "to", "café", "it's", "now,", "why?"], " ")
SPANS = st.builds(
    str.replace,
    st.sampled_from(
        ["{N}", "{{ N }}", "${N}", "%(N)s", "<N/>", "`N`", "--N", "N@b.example", "https://a.b/N"]
    ),
    st.just("N"),
    texts(["a", "Name", "x1", "my_id"]),
)
protected = tf.function(lambda x: protect(x, 60), [tf.TensorSpec([1], tf.string)], autograph=False)


@seeded(50)
@given(WORDS, st.lists(st.tuples(SPANS, WORDS), min_size=1, max_size=3))
def test_spans_among_any_words_are_hidden_and_kept_whole(first, rest):
    found = protected(to_tensor([" ".join([first, *map(" ".join, rest)])]))
    typed, (read,) = to_strings(found.typed[0]), to_strings(found.texts)
    spans = [span for span, _ in rest]
    assert [x for x, length in zip(typed, found.spans[0].numpy(), strict=False) if length] == spans
    assert not any(span in read for span in spans)


@pytest.mark.parametrize("kind", KINDS)
def test_damaged_tokenizer_files_are_read_or_refused(tmp_path, kind):
    write_tokenizer(tmp_path, kind)

    @seeded(5)
    @given(st.sampled_from(sorted(tmp_path.iterdir())), EDITS, SWAPS)
    def check(path, edits, swaps):
        sound = path.read_bytes()
        for content in (
            damaged(sound, edits),
            json.dumps(misshapen(json.loads(sound), swaps)).encode(),
        ):
            path.write_bytes(content)
            try:
                with at_worst_refused():
                    load_tokenizer(tmp_path)
            finally:
                path.write_bytes(sound)

    check()


def test_a_deeply_nested_tokenizer_file_is_refused(tmp_path):
    (tmp_path / "tokenizer.json").write_text("[" * 100_000)
    with pytest.raises(RbmError, match="is damaged"):
        load_tokenizer(tmp_path)
