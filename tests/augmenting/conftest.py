import pytest

from rbm_tf import Paraphrase, Paraphraser, Paraphrases
from rbm_tf.augmenting.job import Job
from rbm_tf.augmenting.run import augment_file
from rbm_tf.data.pairs import ReadOptions
from rbm_tf.inference.options import Options


class Scripted:
    """Answers from a script, or else with "please" before the text and after it."""

    def __init__(self, script):
        self.script, self.kept = script, {}

    def paraphrase(self, texts, n, keep, **_):
        self.kept |= dict(zip(texts, keep, strict=True))
        answers = []
        for text in texts:
            wordings = self.script.get(text, [f"please {text}", f"{text} please"])
            answers.append(Paraphrases(Paraphrase(wording, 0.5) for wording in wordings[:n]))
            answers[-1].reason = None if wordings else "the script has none"
        return answers


@pytest.fixture
def augmented(tmp_path):
    """The output's text for an input's content. The report and the model stay on the function."""

    def run(content, output="out", script=(), n=1, keep=(), target_count=None, **reading):
        path, run.model = tmp_path / "in", Scripted(dict(script))
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        job = Job(Options(n), list(keep), target_count)
        run.report = augment_file(
            path, tmp_path / output, ReadOptions(**reading), job, lambda: run.model, overwrite=True
        )
        return (tmp_path / output).read_bytes().decode(errors="replace").replace("\r\n", "\n")

    return run


@pytest.fixture
def script(monkeypatch):
    """The script of the model that `rbm_tf.augment` and the command load, to be filled in."""
    model = Scripted({})
    monkeypatch.setattr(Paraphraser, "_open", lambda *_, **__: model)
    return model.script
