import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rbm_tf import Paraphraser

CHECKOUT = Path(__file__).parents[1]
MODEL = CHECKOUT / "tests" / "fixtures" / "format1" / "model"
# The first of the two partitions is longer than the example holds in memory.
TEXTS = [f"Who founded Zorblat{number}?" for number in range(2200)]
TEXTS += ["", '"Who" founded\tCafé 🙂?', "How far is Oslo from Lima?"]


@pytest.mark.slow
def test_two_workers_give_the_answers_of_one_process(tmp_path):
    if not importlib.util.find_spec("pyspark") or not shutil.which("java"):
        pytest.skip("needs the spark extra and Java")
    (tmp_path / "corpus.txt").write_text("".join(f"{text}\n" for text in TEXTS), "utf-8")
    scripts = Path(sys.executable).parent
    command = [scripts / "spark-submit", "--master=local[2]", "--conf=spark.ui.enabled=false"]
    command += [CHECKOUT / "examples" / "spark_corpus.py", "corpus.txt", "answers", MODEL]
    variables = {
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_DRIVER_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
    }
    job = subprocess.run(
        command, cwd=tmp_path, env=os.environ | variables, capture_output=True, timeout=600
    )
    assert job.returncode == 0, (job.stderr[-2000:] + job.stdout[-3000:]).decode(errors="replace")

    first, second = (x.read_bytes().splitlines() for x in sorted(tmp_path.glob("answers/part-*")))
    assert len(first) > 1024 and second
    expected = Paraphraser.load(MODEL).paraphrase(TEXTS)
    assert sum(map(bool, expected)) == len(TEXTS) - 1
    for line, text, found in zip(first + second, TEXTS, expected, strict=True):
        paraphrases = [{"text": x.text, "score": pytest.approx(x.score, abs=1e-4)} for x in found]
        assert json.loads(line) == {
            "text": text,
            "paraphrases": paraphrases,
            "reason": found.reason,
        }
