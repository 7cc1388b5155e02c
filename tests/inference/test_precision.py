"""Who gets int8, and who float32."""

import json
import shutil
from pathlib import Path

import pytest

from rbm_tf import Paraphraser, RbmError

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1" / "model"
TEXTS = ["how do i learn chess ?", "what is the best way to cook rice ?"]
native = pytest.mark.parametrize("backend", ["native"], indirect=True)


def answers(model_dir, **options):
    return Paraphraser.load(model_dir, **options).paraphrase(TEXTS)


@native
def test_a_new_model_is_int8_unless_that_would_be_slower(model_dir, paraphraser, backend, rbm):
    exact = answers(model_dir, precision="float32")
    assert paraphraser.paraphrase(TEXTS) == answers(model_dir, precision="int8") != exact
    plain = answers(model_dir, backend="reference")
    assert plain[0][0].score == pytest.approx(exact[0][0].score, abs=1e-5)
    status, out, _ = rbm(
        "decode", f"--model_dir={model_dir}", "--precision=float32", "--format=jsonl", TEXTS[0]
    )
    assert status == 0
    assert [x["score"] for x in json.loads(out)["paraphrases"]] == [
        round(x.score, 4) for x in exact[0]
    ]


@native
def test_a_format_1_model_stays_float32_even_after_its_run_is_repeated(tmp_path, backend, rbm):
    model = shutil.copytree(FORMAT_1, tmp_path / "model")
    assert rbm("train", f"--model_dir={model}")[0] == 0
    assert answers(model) == answers(model, precision="float32") != answers(model, precision="int8")


def test_an_unknown_precision_is_refused(model_dir):
    with pytest.raises(RbmError, match="precision must be"):
        Paraphraser.load(model_dir, precision="int4")
