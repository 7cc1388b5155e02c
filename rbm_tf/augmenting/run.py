"""Augments a dataset in passes: read and index its examples, paraphrase them, write, and check."""

import dataclasses
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rbm_tf.augmenting.formats.dataset import Dataset, Writing
from rbm_tf.augmenting.formats.opening import open_dataset
from rbm_tf.augmenting.formats.records import RecordsDataset
from rbm_tf.augmenting.intake import Items
from rbm_tf.augmenting.job import Job
from rbm_tf.augmenting.report import Report
from rbm_tf.augmenting.rewording import remembering, rewording
from rbm_tf.augmenting.spool import open_spool
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import display_name
from rbm_tf.errors import RbmError
from rbm_tf.inference.options import Options, checked_texts
from rbm_tf.progress import progress_bar

if TYPE_CHECKING:
    from rbm_tf.inference.paraphraser import Paraphraser

Load = Callable[[], "Paraphraser"]

_READING_OPTIONS = ("encoding", "delimiter", "header", "quoting", "sheet")

logger = logging.getLogger(__name__)


def augment(
    input: str | os.PathLike[str] | Iterable[Any],
    output: str | os.PathLike[str] | None = None,
    *,
    model_dir: str | os.PathLike[str] | None = None,
    columns: Sequence[str] | None = None,
    target_count: int | None = None,
    keep: Iterable[str] = (),
    skip_labels: Iterable[str | int] = (),
    swap_entities: bool = False,
    new_only: bool = False,
    scores: bool = False,
    check: bool = False,
    overwrite: bool = False,
    plugins: Iterable[str] = (),
    precision: str = "auto",
    **options: Any,
) -> Any:
    """Adds paraphrases to labelled examples.

    Args:
        input: a path in any format that `rbm augment` reads; or a list of records or a DataFrame.
        output: for a path, another one, which appears only once it is whole. `check` needs none.
        model_dir: as for `Paraphraser.load`.
        columns: the text's and the label's, by name or by number from 1.
        target_count: add only until a label has this many examples.
        keep: phrases that must stay whole wherever they occur.
        skip_labels: labels that get no new examples.
        swap_entities: give the new examples' entities other values of their types, from the data.
        new_only: leave out the examples that the input has.
        scores: give each new example's score.
        check: cross-validate a quick classifier with and without the new examples.
        overwrite: replace `output` if it exists.
        plugins, precision: as for `Paraphraser.load`.
        options: `n` and the later arguments of `Paraphraser.paraphrase`; and for an ambiguous
            file `encoding`, `delimiter`, `header`, `quoting` and `sheet`.

    Returns:
        For a path, a dict of the number of new examples by label. For a list or a DataFrame, a new
        one with the new examples in it. With `check`, a pair of that and the check's result.
    """
    if isinstance(columns, str):
        raise RbmError(f"columns must be a list, as in ['text', 'intent'], not {columns!r}")
    of_file = {name: options.pop(name) for name in _READING_OPTIONS if name in options}
    if unknown := options.keys() - {field.name for field in dataclasses.fields(Options)}:
        raise RbmError(f"augment has no option {min(unknown)}")
    reading = ReadOptions(None if columns is None else tuple(map(str, columns)), **of_file)
    if isinstance(skip_labels, str | bytes) or not isinstance(skip_labels, Iterable):
        raise RbmError(f"skip_labels must be a list, as in ['other'], not {skip_labels!r}")
    skipped = [str(label).strip() for label in skip_labels]
    job = Job(
        Options(**options), checked_texts("keep", keep), target_count, skipped, swap_entities, check
    )

    def load() -> "Paraphraser":
        # Imported here so that a bad file does not wait for TensorFlow.
        from rbm_tf.inference.paraphraser import Paraphraser

        return Paraphraser.load(model_dir, plugins=plugins, precision=precision)

    if isinstance(input, str | os.PathLike):
        path = None if output is None else Path(output)
        report = augment_file(Path(input), path, reading, job, load, overwrite, new_only, scores)
        result: Any = {label: report.added[label] for label in report.examples}
    elif output is not None:
        raise RbmError("augment returns records and DataFrames rather than write them; omit output")
    else:
        _check_columns(reading)
        for name in [*(x for x in of_file if of_file[x] is not None), *["overwrite"] * overwrite]:
            logger.warning("%s has no effect on records or a DataFrame", name)
        records = RecordsDataset(input, reading, new_only=new_only, scores=scores)
        report = _augment(records.name, records, job, load)
        result = records.result
    logger.info("%s", report)
    return (result, report.check) if check else result


def augment_file(
    path: str | Path,
    output: Path | None,
    reading: ReadOptions,
    job: Job,
    load: Load,
    overwrite: bool = False,
    new_only: bool = False,
    scores: bool = False,
) -> Report:
    """The model is loaded only once the input has been read and the output can be written."""
    _check_columns(reading)
    if output is None:
        if not job.check:
            raise RbmError("augment needs --output, or --check to measure without writing")
        for name, is_set in {
            "overwrite": overwrite,
            "new_only": new_only,
            "scores": scores,
        }.items():
            if is_set:
                logger.warning("--%s has no effect without --output", name)
    writing = Writing(output, overwrite, new_only, scores) if output else None
    with open_dataset(path, writing, reading) as dataset:
        # A workbook has no use for an encoding, but a file of phrases to keep may have had one.
        if "sheet" not in reading.applied or job.keep:
            reading.applied.add("encoding")
        reading.warn_of_unused()
        folder = output.parent if output else None
        return _augment(display_name(path), dataset, job, load, folder, writes=bool(output))


def _augment(
    name: str,
    dataset: Dataset,
    job: Job,
    load: Load,
    folder: Path | None = None,
    writes: bool = True,
) -> Report:
    """Rows wait in `folder`, or else in the system's temporary one."""
    with open_spool(folder) as spool, open_spool(folder) as found:
        items = Items(name, dataset.items(), spool, job)
        # Imported here so that a bad file does not wait for scikit-learn.
        from rbm_tf.augmenting.augmenter import Augmenter
        from rbm_tf.augmenting.cross_validation import cross_validate

        augmenter = Augmenter(items, job)
        if job.swap_entities and not augmenter.can_swap:
            logger.warning("--swap_entities has no effect: no entity in %s has two values", name)
        reword = rewording(load(), job)
        reword = remembering(reword) if job.check else reword
        with progress_bar("augment", len(items), "row") as bar:
            for new in augmenter.paraphrase(reword):
                found.extend([new])
                bar.update()
        augmented = augmenter.within_target(found)
        if writes:
            dataset.write(augmented)
        else:
            for _ in augmented:  # The report counts them as they pass.
                pass
        if job.check:
            augmenter.report.check = cross_validate(items, job, reword)
    return augmenter.report


def _check_columns(reading: ReadOptions) -> None:
    if reading.columns and len(reading.columns) != 2:
        raise RbmError(f"--columns={','.join(reading.columns)}: expected TEXT,LABEL")
