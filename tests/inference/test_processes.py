import copy
import pickle
import subprocess
import sys

import pytest

from rbm_tf import RbmError

TEXTS = ["How far is Oslo from Lima?", "Who founded Acme?"]
FORKS = """
import multiprocessing, os, sys
from rbm_tf import Paraphraser

paraphraser, texts = Paraphraser.load(sys.argv[1]), sys.argv[2:]
expected = [paraphraser.paraphrase([text]) for text in texts]
assert all(found for [found] in expected)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(paraphraser.paraphrase, [[text] for text in texts], 1) == expected
# As under gunicorn's --preload: the object itself is inherited, and Python exits as usual.
if not (child := os.fork()):
    sys.exit(7 * (len(paraphraser.score(texts, texts)) == len(texts)))
assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
"""


def test_a_copy_is_small_and_loads_the_same_model_on_first_use(paraphraser):
    stored = pickle.dumps(paraphraser)
    assert len(stored) < 1000
    expected = paraphraser.score(TEXTS, TEXTS[::-1])
    for twin in (pickle.loads(stored), copy.deepcopy(paraphraser)):
        assert twin.score(TEXTS, TEXTS[::-1]) == expected


def test_a_copy_whose_model_has_gone_says_so(paraphraser, model_dir):
    stored = pickle.dumps(paraphraser)
    away = model_dir.rename(model_dir.with_name("away"))
    try:
        twin = pickle.loads(stored)
        with pytest.raises(RbmError, match="does not exist"):
            twin.paraphrase(TEXTS)
    finally:
        away.rename(model_dir)


@pytest.mark.slow
def test_it_answers_in_a_process_that_was_forked_after_its_use(pytestconfig):
    model = pytestconfig.rootpath / "tests" / "fixtures" / "format1" / "model"
    command = [sys.executable, "-c", FORKS, model, *TEXTS]
    child = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert child.returncode == 0, child.stderr[-3000:]
