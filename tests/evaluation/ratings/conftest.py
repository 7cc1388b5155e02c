import pytest


@pytest.fixture
def make_sheets(rbm, tmp_path):
    """Runs rbm sheets into tmp_path/study, on six made-up pairs and two systems by default."""

    def command(*flags, **systems):
        pairs = [f"Where is shop {i}?\tHow do I find shop {i}?\t1" for i in range(6)]
        pairs.insert(2, "Is it raining?\tWho won the match?\t0")
        (tmp_path / "pairs.tsv").write_text("\n".join(["source\ttarget\tlabel", *pairs]))
        systems = systems or {
            "alpha": [f"Which way, then, to shop {i}?" for i in range(6)],
            "beta": [f'Where is "shop" number {i}?' for i in range(6)],
        }
        words = [f"--data={tmp_path / 'pairs.tsv'}", f"--output_dir={tmp_path / 'study'}"]
        for name, lines in systems.items():
            (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
            words.append(f"--hypotheses={name}={tmp_path / name}")
        return rbm("sheets", *words, "--count=6", "--raters=2", *flags)

    return command


@pytest.fixture
def study(make_sheets, tmp_path):
    assert make_sheets()[::2] == (0, "")
    return tmp_path / "study"
