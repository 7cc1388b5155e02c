from hypothesis import given
from hypothesis import strategies as st

from rbm_tf.inference.documents import rewrite
from tests.properties import seeded

PIECES = ["old words", "An old one.", "\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "\0", "\x85"]
PIECES += ["> ", "- ", "1. ", "# ", "```", "---", "|", "<div>", "[a]: b", "\\", "\xa0", "\u2028"]


@seeded(200)
@given(st.lists(st.sampled_from(PIECES), max_size=15).map("".join))
def test_only_words_change_in_any_document(document):
    assert rewrite(document, lambda texts: texts) == document
    new = rewrite(document, lambda texts: [text.replace("old", "new") for text in texts])
    assert new.replace("new", "old") == document
