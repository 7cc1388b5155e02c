"""Augments a file in three passes: index its examples, paraphrase them, and write."""

import dataclasses
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rbm_tf.augmenting.augmenter import Augmenter, Job
from rbm_tf.augmenting.formats.dataset import Writing
from rbm_tf.augmenting.formats.opening import open_dataset
from rbm_tf.augmenting.report import Report
from rbm_tf.augmenting.spool import open_spool
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import display_name
from rbm_tf.errors import RbmError
from rbm_tf.inference.options import Options, checked_texts

if TYPE_CHECKING:
    from rbm_tf.inference.paraphraser import Paraphraser

_READING_OPTIONS = ("encoding", "delimiter", "header", "quoting", "sheet")

logger = logging.getLogger(__name__)


def augment(
    input: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    model_dir: str | os.PathLike[str] | None = None,
    columns: Sequence[str] | None = None,
    target_count: int | None = None,
    keep: Iterable[str] = (),
    overwrite: bool = False,
    plugins: Iterable[str] = (),
    **options: Any,
) -> dict[str, int]:
    """Writes a file's labelled examples with paraphrases of them, and counts those by label.

    Args:
        input: CSV, TSV, xlsx, JSON, JSON Lines or Rasa NLU YAML.
        output: another file, which appears only once it is whole.
        model_dir: as for `Paraphraser.load`.
        columns: the text's and the label's, by name or by number from 1.
        target_count: add only until a label has this many examples.
        keep: phrases that must stay whole wherever they occur.
        overwrite: replace `output` if it exists.
        plugins: as for `Paraphraser.load`.
        options: `n` and the later arguments of `Paraphraser.paraphrase`; and for an ambiguous
            file `encoding`, `delimiter`, `header`, `quoting` and `sheet`.
    """
    if isinstance(columns, str):
        raise RbmError(f"columns must be a list, as in ['text', 'intent'], not {columns!r}")
    of_file = {name: options.pop(name) for name in _READING_OPTIONS if name in options}
    if unknown := options.keys() - {field.name for field in dataclasses.fields(Options)}:
        raise RbmError(f"augment has no option {min(unknown)}")
    reading = ReadOptions(None if columns is None else tuple(map(str, columns)), **of_file)
    job = Job(Options(**options), checked_texts("keep", keep), target_count)

    def load() -> "Paraphraser":
        # Imported here so that a bad file does not wait for TensorFlow.
        from rbm_tf.inference.paraphraser import Paraphraser

        return Paraphraser.load(model_dir, plugins=plugins)

    report = augment_file(Path(input), Path(output), reading, job, load, overwrite)
    logger.info("%s", report)
    return {label: report.added[label] for label in report.examples}


def augment_file(
    path: str | Path,
    output: Path,
    reading: ReadOptions,
    job: Job,
    load: Callable[[], "Paraphraser"],
    overwrite: bool,
) -> Report:
    """The model is loaded only once the input has been read and the output can be written."""
    if reading.columns and len(reading.columns) != 2:
        raise RbmError(f"--columns={','.join(reading.columns)}: expected TEXT,LABEL")
    with (
        open_dataset(path, Writing(output, overwrite), reading) as dataset,
        open_spool(output.parent) as items,
        open_spool(output.parent) as found,
    ):
        augmenter = Augmenter(display_name(path), dataset, items, job)
        found.extend(augmenter.paraphrase(load()))
        dataset.write(augmenter.within_target(found))
    return augmenter.report
