import gzip

import pytest
import yaml

from rbm_tf import RbmError
from rbm_tf.augmenting.entities import Mention

# What comes before a source, the source, its new example, and what follows.
CASES = {
    "markdown": (
        "<!-- ## intent:old\n- gone -->\n## synonym:a\n- b\n\n## intent:fly\n",
        "* to [Oslo](city) <!-- a\n- note -->\n",
        "* please to [Oslo](city)\n",
        "\n## regex:zip\n- [0-9]{5}\n",
    ),
    "snips": (
        "type: entity\nname: city\n---\ntype: intent\nname: fly\nutterances:\n",
        "  - to [to:city](Oslo) on [day] # note\n",
        '  - "please to [to:city](Oslo) on [day]"\n',
        "\n# More\n---\ntype: entity\nname: day\n",
    ),
    "fasttext": ("", "__label__fly to Oslo, now\n", "__label__fly please to Oslo, now\n", ""),
    "labels last": ("", "to Oslo\t__label__fly\n", "please to Oslo\t__label__fly\n", ""),
    "atis": (
        "",
        "BOS to Oslo EOS\tO O B-city fly\n",
        "BOS please to Oslo EOS\tO O O B-city fly\n",
        "",
    ),
    "tagged end": (
        "",
        "BOS to Oslo EOS\tO O B-city O fly\n",
        "BOS please to Oslo EOS\tO O O B-city O fly\n",
        "",
    ),
    "cells": ("", "7\tto Oslo\tO B-city\tfly\n", "7\tplease to Oslo\tO O B-city\tfly\n", ""),
    "tags first": ("", "O B-city\tto Oslo\tfly\n", "O O B-city\tplease to Oslo\tfly\n", ""),
    "header": (
        "word\tintent\ttag\n",
        "to\tfly\tO\nOslo\tfly\tB-city\n\n",
        "please\tfly\tO\nto\tfly\tO\nOslo\tfly\tB-city\n\n",
        "",
    ),
    "numbered": (
        "",
        "# intent = fly\n7 to O\n7 Oslo B-city\n\n",
        "# intent = fly\n7 please O\n7 to O\n7 Oslo B-city\n\n",
        "",
    ),
    "joined": ("", "to:O Oslo:B-city <=> fly\n", "please:O to:O Oslo:B-city <=> fly\n", ""),
    "intent last": ("", "to O\nOslo B-city\nfly\n\n", "please O\nto O\nOslo B-city\nfly\n\n", ""),
    "comments": (
        "",
        "# text = to Oslo\n# slots: 3:7:city\n1\tto\tfly\tO\n2\tOslo\tfly\tB-city\n\n",
        "# text = please to Oslo\n# slots: 10:14:city\n"
        "1\tplease\tfly\tO\n2\tto\tfly\tO\n3\tOslo\tfly\tB-city\n\n",
        "",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_file_stays_as_it_is_and_gains_examples_like_its_own(rewrite, case):
    top, source, new, end = CASES[case]
    content, expected = top + source + end, top + source + new + end
    assert rewrite(content) == expected
    assert (rewrite.labels, rewrite.faults) == (["fly"], [])
    assert rewrite(content.rstrip("\n")) == expected
    assert rewrite(gzip.compress(content.encode("utf-8-sig"))) == expected
    assert rewrite(content.replace("\n", "\r\n").encode("utf-16")) == expected.replace("\n", "\r\n")

    alone = rewrite(content, new_only=True)
    rewrite(alone)
    assert [(item.label, item.text[:9]) for item in rewrite.items] == [("fly", "please to")]


def test_conll_needs_no_intent_and_blanks_what_it_cannot_know(rewrite):
    source = "-DOCSTART- -X- -X- O\n\nto TO B-PP O\nOslo NNP B-NP B-LOC\n\n"
    assert rewrite(source) == source + "please _ _ O\nto _ _ O\nOslo _ _ B-LOC\n\n"
    found = rewrite("O\tto\nB-LOC\tOslo\n", swap=Mention("LOC", "La Paz"), new_only=True)
    assert found == "O\tto\nB-LOC\tLa\nI-LOC\tPaz\n\n"


def test_conll_may_have_bare_types(rewrite):
    found = rewrite("Ann\tPERSON\nleft\tO\n\ngo\tO\non\tO\n", new_only=True)
    assert found == "please\tO\nAnn\tPERSON\nleft\tO\n\nplease\tO\ngo\tO\non\tO\n\n"


def test_lines_that_do_not_fit_are_named_and_copied(rewrite):
    good = "go on\tO O a\nsit down\tO O a\nrun off\tO O a\n"
    assert rewrite(good + "to Oslo now\tO O a\nno tags\n").endswith("now\tO O a\nno tags\n")
    assert rewrite.faults == [(4, "with more or fewer tags than words"), (5, "with no tags")]


@pytest.mark.parametrize("content", ["go on\tB-1\nsit down\tO\n", "label,text\n__label__a,go on\n"])
def test_a_table_with_odd_labels_is_still_a_table(rewrite, content):
    assert "please go on" in rewrite(content).splitlines()[-1 - 2 * ("\t" in content)]
    assert rewrite.labels[0] in ("B-1", "__label__a")


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_a_table_with_a_column_of_tags_is_still_a_table(rewrite, delimiter):
    content = "text,intent,tags\n" + "go to Oslo,a,O O B-x\nto Lima now,a,O B-x O\n"
    found = rewrite(content.replace(",", delimiter)).replace(delimiter, ",")
    assert found.splitlines()[2] == "please go to Oslo,a,O O O B-x,go to Oslo"


def test_a_title_above_tagged_lines_is_no_example(rewrite):
    line = "BOS to Oslo EOS\tO O B-city fly\n"
    assert rewrite("My data\n" + line * 2).startswith("My data\n" + line + "BOS please to")
    assert rewrite.faults == [(1, "with no tags")]


@pytest.mark.parametrize("listed", ["[to Oslo]", "\n- >\n  to\n  Oslo\n\nslots: []"])
def test_any_list_of_snips_utterances_grows(rewrite, listed):
    found = yaml.safe_load(rewrite(f"name: fly\nutterances: {listed}\n"))
    assert [x.strip() for x in found["utterances"]] == ["to Oslo", "please to Oslo"]


RASA = """version: "3.1"
nlu:
- intent: fly
  metadata: &web {from: web}
  examples:
  - text: 'to [Oslo (OSL)]{"entity": "city", "value": "{a} [b]"} or [Lima](city:Lima (PE))'
    metadata: %s
"""


@pytest.mark.parametrize("metadata", ["plain", "[1, a]", "{<<: *web, 2: [&id001 {}, *id001]}"])
def test_rasa_keeps_any_metadata_its_line_ends_and_values_with_brackets(rewrite, metadata):
    content = (RASA % metadata).replace("\n", "\r\n")
    found = rewrite(content, say={"to Oslo (OSL) or Lima": "fly to Oslo (OSL) or Lima"})
    assert found.startswith(content)
    assert "\n" not in found.replace("\r\n", "")
    [old], [new] = (entry["examples"] for entry in yaml.safe_load(found)["nlu"])
    if isinstance(new["metadata"], dict):
        assert new["metadata"].pop("augmented_from") == old["text"]
    assert new == {**old, "text": f"fly {old['text']}"}


def test_rasa_takes_scores_and_can_hold_only_what_is_new(rewrite):
    content = 'version: "3.1"\nnlu:\n- intent: a\n  examples: |\n    - go\nresponses: {}\n'
    new = {"text": "please go", "metadata": {"augmented_from": "go", "augmented_score": 0.25}}
    assert yaml.safe_load(rewrite(content, new_only=True, scores=True)) == {
        "version": "3.1",
        "nlu": [{"intent": "a", "examples": [new]}],
    }


@pytest.mark.parametrize(
    "value",
    [
        "[" * 100_000,
        "&a [*a]",
        "[&a0 [], " + ", ".join(f"&a{i + 1} [*a{i}]" for i in range(200)) + "]",
    ],
    ids=["nested", "circular", "chained"],
)
def test_deep_yaml_is_refused_with_the_limit(rewrite, value):
    with pytest.raises(RbmError, match=r"row 3: .* limit of 200 levels"):
        rewrite(f"nlu:\n- intent: a\n  metadata: {value}\n")


def test_metadata_within_the_limit_is_copied(rewrite):
    deep = "".join(" " * (3 + i) + "a:\n" for i in range(196))
    assert (
        rewrite(f"nlu:\n- intent: b\n  examples: [go]\n  metadata:\n{deep}").count("a:") > 2 * 196
    )


def test_examples_are_added_between_long_runs_of_comments(rewrite):
    comments = "# a\n\n" * 10_000
    before = f"nlu:\n{comments}- intent: a\n{comments}  examples: [go]\n"
    written = rewrite(f"{before}{comments}version: 3\n")
    assert written.startswith(f"{before}- intent: a\n")
    assert written.endswith(f'"go"\n{comments}version: 3\n')


def test_an_escape_that_is_no_character_is_refused(rewrite):
    with pytest.raises(RbmError, match="not valid YAML"):
        rewrite('nlu:\n- intent: "\\UFFFFFFFF"\n')


def test_a_table_takes_scores_and_a_ragged_row_stays_as_it_is(rewrite):
    content = "text,intent\ngo,a\nHi, there,b\n"
    assert rewrite(content, new_only=True, scores=True).splitlines() == [
        "text,intent,augmented_from,augmented_score",
        "please go,a,go,0.25",
    ]
    once = rewrite(content, scores=True)
    assert once.splitlines()[1::2] == ["go,a,,", "Hi, there,b,,"]
    assert rewrite.faults == [(3, "with more than 2 cells")]
    assert rewrite(once, scores=True).splitlines()[::4] == once.splitlines()[::3]
    assert rewrite.faults == [(4, "with more than 4 cells")]
