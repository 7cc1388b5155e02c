"""What is kept of each finished row: a JSON record, and beside it the resampled scores."""

import collections
import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
import pydantic

from experiments.rows import COPY, LABELS, POINTER
from rbm_tf.config.settings import StageName
from rbm_tf.files import write_text

RESULTS = Path(__file__).parent / "results"

logger = logging.getLogger(__name__)


class StageRecord(pydantic.BaseModel):
    steps: int
    minutes: float
    before: dict[str, float]  # validation scores
    after: dict[str, float]


class Record(pydantic.BaseModel):
    row: str
    seed: int
    test_digest: str
    pointer_digest: str | None  # of the pre-trained weights that it has or started from
    counts: dict[str, int]  # by subset of the test sources
    scores: dict[str, dict[str, float]]
    evaluator: dict[str, float] | None
    method: str
    decoding: str | None
    stages: dict[StageName, StageRecord]
    config: dict[str, Any] | None

    def path(self, folder: Path) -> Path:
        return record_path(folder, self.row, self.seed)


def record_path(folder: Path, row: str, seed: int) -> Path:
    return folder / f"{row}-seed{seed}.json"


def save_record(folder: Path, record: Record, resampled: np.ndarray) -> None:
    """`resampled` is [resamples, measures], and is kept in hundredths."""
    folder.mkdir(parents=True, exist_ok=True)
    np.save(record.path(folder).with_suffix(".npy"), np.round(100 * resampled).astype(np.int16))
    write_text(record.path(folder), record.model_dump_json(indent=1) + "\n")


def judgement_path(folder: Path, row: str) -> Path:
    return folder / "evaluators" / f"{row}.json"


def save_judgement(folder: Path, row: str, scores: dict[str, float]) -> None:
    """For a row of which only the evaluator is scored in this setting."""
    write_text(judgement_path(folder, row), json.dumps(scores, indent=1) + "\n")


def load_judgements(folder: Path) -> dict[str, dict[str, float]]:
    paths = {row: judgement_path(folder, row) for row in LABELS}
    return {row: json.loads(path.read_bytes()) for row, path in paths.items() if path.exists()}


def load_resampled(folder: Path, records: list[Record]) -> np.ndarray:
    """[seeds, resamples, measures]."""
    return np.stack([np.load(r.path(folder).with_suffix(".npy")) for r in records]) / 100


def load_records(folder: Path) -> dict[str, list[Record]]:
    """Each row's records, in the order of the table, less those that cannot be compared."""
    records = [Record.model_validate_json(p.read_bytes()) for p in sorted(folder.glob("*.json"))]
    test = {r.test_digest for r in records if r.row == COPY}
    pointer = {None, *(r.pointer_digest for r in records if r.row == POINTER and r.seed == 1)}
    by_row = collections.defaultdict(list)
    for record in records:
        if record.test_digest in test and record.pointer_digest in pointer:
            by_row[record.row].append(record)
        else:
            logger.warning("%s: has other test pairs or another start", record.path(folder))
    return {name: by_row[name] for name in LABELS if name in by_row}
