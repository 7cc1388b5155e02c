"""One setting's tables, as Markdown, from its records."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np

from experiments import bootstrap, paper
from experiments.records import Record, load_judgements, load_records, load_resampled
from experiments.rows import COPY, LABELS, POINTER, default_rows
from experiments.tuning import load_trials, trials_table
from rbm_tf.evaluation.report import HEADINGS
from rbm_tf.evaluation.tables import format_table

Records = dict[str, list[Record]]

_COLUMNS = (*paper.MEASURES, "rougeL", "bleu4", "self_bleu4", "ibleu", "copy_rate")
_COMPARED = (*paper.MEASURES, "self_bleu4")
_STAGE_SCORES = ("reference_wins", "reward", "auc", "loss")  # the first that a stage has
_SUBSETS = {"seen": "Sources seen in training", "unseen": "Sources not seen in training"}


def setting_section(folder: Path) -> str:
    setting, records = folder.name, load_records(folder)
    blocks = [f"## {paper.SETTINGS.get(setting, setting)}"]
    if POINTER in records:
        blocks += _blocks(folder, records)
    if missing := [LABELS[name] for name in default_rows(setting) if name not in records]:
        blocks.append(f"Not measured: {'; '.join(missing)}." if records else "Not measured.")
    return "\n\n".join(blocks)


def verdict(interval: np.ndarray) -> str:
    """For `interval` [2, measures] of a difference that is claimed to be positive."""
    low, high = (dict(zip(bootstrap.MEASURES, ends, strict=True)) for ends in interval)
    if any(high[name] < 0 for name in paper.MEASURES):
        return "does not hold"
    if not all(low[name] > 0 for name in paper.MEASURES):
        return "within noise"
    return "holds, and it copies more" if low["self_bleu4"] > 0 else "holds"


def _blocks(folder: Path, records: Records) -> Iterator[str]:
    counts, pointer = records[COPY][0].counts, records[POINTER][0]
    yield f"All {counts['all']:,} test sources, with the paper's figures in brackets:"
    yield _scores_table(records, "all", paper.FIGURES.get(folder.name, {}))
    if len(counts) > len(_SUBSETS):
        for subset, title in _SUBSETS.items():
            yield f"{title} ({counts[subset]:,}):"
            yield _scores_table(records, subset, {})
    if claims := list(_claim_rows(folder, records)):
        yield "Claims, with each difference and its 95% interval:"
        yield format_table(["Claim", "Verdict", *(HEADINGS[x] for x in _COMPARED)], claims, 2)
    yield "Training, with the validation score at the start and of the weights that were kept:"
    header = ["System", "Stage", "Precision", "Score", "Start", "Kept", "Steps", "Minutes"]
    yield format_table(header, _stage_rows(records), 4)
    judged = {
        name: _means(evaluators)
        for name, seeds in records.items()
        if (evaluators := [record.evaluator for record in seeds if record.evaluator])
    } | load_judgements(folder)
    if judged:
        yield "The evaluators, on the labelled test pairs:"
        names = list(next(iter(judged.values())))
        rows = [[LABELS[row], *(f"{x[name]:.1f}" for name in names)] for row, x in judged.items()]
        yield format_table(["Of", *(HEADINGS[name] for name in names)], rows, 1)
    if trials := load_trials(folder):
        search = f"The search for a learning rate, on the {trials[0].count:,} validation pairs"
        same_start = trials[0].pointer_digest == pointer.pointer_digest
        yield search + (":" if same_start else ", from another run of the same pre-training:")
        yield trials_table(trials)
    yield f"Decoding: {pointer.decoding} Method: {pointer.method}"


def _scores_table(
    records: Records, subset: str, theirs: dict[str, tuple[float | None, ...]]
) -> str:
    rows = []
    for name, seeds in records.items():
        reported = dict(zip(paper.MEASURES, theirs.get(name, ()), strict=False))
        ours = _means([record.scores[subset] for record in seeds])
        cells = [
            f"{ours[column]:z.2f}" + (f" ({reported[column]:.2f})" if reported.get(column) else "")
            for column in _COLUMNS
        ]
        rows.append([LABELS[name], "" if name == COPY else len(seeds), *cells])
    return format_table(["System", "Seeds", *(HEADINGS[name] for name in _COLUMNS)], rows, 1)


def _claim_rows(folder: Path, records: Records) -> Iterator[list[str]]:
    for better, worse, settings in paper.CLAIMS:
        applies = folder.name in settings or len(settings) == len(paper.SETTINGS)
        if applies and better in records and worse in records:
            both = records[better], records[worse]
            interval = bootstrap.difference_interval(*(load_resampled(folder, x) for x in both))
            ends = dict(zip(bootstrap.MEASURES, interval.T, strict=True))
            first, second = (_means([record.scores["all"] for record in x]) for x in both)
            cells = [
                f"{first[name] - second[name]:+z.2f} [{ends[name][0]:z.2f}, {ends[name][1]:z.2f}]"
                for name in _COMPARED
            ]
            yield [f"{LABELS[better]} > {LABELS[worse]}", verdict(interval), *cells]


def _stage_rows(records: Records) -> Iterator[list[str]]:
    for name, seeds in records.items():
        precision = (seeds[0].config or {}).get("precision", "float32")
        for stage in seeds[0].stages:
            # Later seeds share the first one's evaluator, and so lack that stage.
            runs = [record.stages[stage] for record in seeds if stage in record.stages]
            before, after = _means([x.before for x in runs]), _means([x.after for x in runs])
            score = next(x for x in _STAGE_SCORES if x in after)
            scores = f"{before[score]:#.4g}", f"{after[score]:#.4g}"
            length = f"{fmean(x.steps for x in runs):,.0f}", f"{fmean(x.minutes for x in runs):.0f}"
            yield [LABELS[name], f"`{stage}`", precision, f"`{score}`", *scores, *length]


def _means(scores: list[dict[str, float]]) -> dict[str, float]:
    return {name: fmean(x[name] for x in scores) for name in scores[0]}
