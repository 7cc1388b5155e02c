import pytest

from rbm_tf.inference.documents import rewrite

DOCUMENT = """---
title: old notes
---
# An old heading

An old paragraph that is long enough to be wrapped by
Ann, and is
old too.
An old line of its own.

> - An old item,
>   still old
>     1. An old one inside

```sh
old code
```

    old code, indented

| old | table |
|---|---|
| old | cell |

<div>
old block
</div>

[old]: https://example.org/old

With old regards,
Old Bo"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_prose_changes_and_every_line_keeps_its_place(newline):
    asked = []

    def paraphrase(texts):
        asked.extend(texts)
        return [text.replace("old", "new") for text in texts]

    before = DOCUMENT.replace("\n", newline)
    after = rewrite(before, paraphrase)
    assert asked == [
        "An old paragraph that is long enough to be wrapped by Ann, and is old too.",
        "An old line of its own.",
        "An old item, still old",
        "An old one inside",
        "With old regards,",
        "Old Bo",
    ]
    assert after.replace("new", "old") == before
    assert after.count("new") == 7


def test_no_line_comes_to_open_as_a_list_item_would():
    assert rewrite("one two\nthree four\n", lambda _: ["aa bb cc - 1. dd"]) == "aa bb\ncc - 1. dd\n"


def test_a_rewrite_too_short_for_its_lines_is_not_used():
    assert rewrite("one\ntwo\n", lambda _: ["both"]) == "one\ntwo\n"


def test_the_command_prints_the_document(rbm, model_dir, paraphraser, tmp_path):
    question = "How far is Oslo from Lima?"
    (tmp_path / "in.md").write_bytes(f"# Title\r\n\r\n* {question}\r\n```\r\ncode".encode())
    [[best]] = paraphraser.paraphrase([question], n=1)
    flags = f"--model_dir={model_dir}", f"--input={tmp_path / 'in.md'}", "--format=document"
    assert rbm("decode", *flags)[:2] == (0, f"# Title\r\n\r\n* {best.text}\r\n```\r\ncode")
