import numpy as np

from experiments import bootstrap
from experiments.records import Record, StageRecord, save_record
from experiments.tables import setting_section
from rbm_tf.evaluation.report import HEADINGS


def save(folder, row, seed, score, evaluator=None, **stages):
    record = Record(
        row=row,
        seed=seed,
        test_digest="test",
        pointer_digest=None,
        counts={"all": 5},
        scores={"all": dict.fromkeys(HEADINGS, score)},
        evaluator=evaluator,
        method="",
        decoding="",
        stages=stages,
        config=None,
    )
    save_record(folder, record, np.full([4, len(bootstrap.MEASURES)], score))


def stage(score, before, after, minutes):
    return StageRecord(steps=400, minutes=minutes, before={score: before}, after={score: after})


def test_every_table_shows_the_mean_of_a_rows_seeds(tmp_path):
    save(tmp_path, "copy", 1, 10)
    save(tmp_path, "pointer", 1, 20)
    fitted, first = stage("auc", 50, 90, 7), stage("reward", 0.1, 0.5, 10)
    save(tmp_path, "rbm_sl", 1, 30, {"auc": 60}, fit_evaluator=fitted, reinforce=first)
    save(tmp_path, "rbm_sl", 2, 40, {"auc": 70}, reinforce=stage("reward", 0.3, 0.7, 20))

    section = " ".join(setting_section(tmp_path).split())
    assert "| RbM-SL | 2 | 35.00 |" in section
    assert "| +15.00 [" in section
    assert "| `auc` | 50.00 | 90.00 | 400 | 7 |" in section
    assert "| `reward` | 0.2000 | 0.6000 | 400 | 15 |" in section
    assert "| RbM-SL | 65.0 |" in section
