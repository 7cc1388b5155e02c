"""Chooses the sheet of an xlsx workbook that holds the data."""

import contextlib
import logging
from collections.abc import Mapping

from rbm_tf.data.reading.columns import find_layout
from rbm_tf.data.reading.headers import HeaderFinder, find_header
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.streams import Source
from rbm_tf.data.reading.table import Row, Table, look_ahead
from rbm_tf.errors import RbmError

logger = logging.getLogger(__name__)


def read_workbook(
    source: Source,
    options: ReadOptions,
    header_of: HeaderFinder = find_header,
    name_others: bool = True,
) -> Table:
    """Streams the named sheet, or else the likeliest visible one, with a warning of any others."""
    from rbm_tf.data.reading import xlsx  # Slow to import, and most runs never meet a workbook.

    name = source.name
    sheets = {sheet.title: sheet for sheet in xlsx.load_sheets(name, source.stream.read())}
    if options.sheet is None:
        samples = {title: look_ahead(xlsx.rows_of(name, x))[0] for title, x in sheets.items()}
        visible = {
            title: samples[title] for title, x in sheets.items() if x.sheet_state == "visible"
        }
        chosen = _likeliest(name, visible, options, header_of)
    else:
        samples = {}
        chosen = [title for title in sheets if title.casefold() == options.sheet.casefold()]
    if len(chosen) != 1:
        cause = "several sheets could be meant" if chosen else "no such sheet"
        raise RbmError(f"{name}: {cause}; pass --sheet with one of: {', '.join(sheets)}")
    others = [repr(title) for title, sample in samples.items() if sample and title not in chosen]
    if others and name_others:
        advice = "--sheet names the one to read"
        logger.warning("%s: read sheet %r and not %s; %s", name, *chosen, ", ".join(others), advice)
    return Table(name, xlsx.rows_of(name, sheets[chosen[0]]))


def _likeliest(
    name: str, samples: Mapping[str, list[Row]], options: ReadOptions, header_of: HeaderFinder
) -> list[str]:
    """The sheets that hold pairs. If none does, the one whose fault is best worth reporting."""
    filled = [title for title, sample in samples.items() if sample]
    if len(filled) <= 1:
        return filled or list(samples)[:1]
    headed = [title for title in filled if header_of(samples[title], options) is not None]
    if headed:
        return headed
    readable = []
    for title in filled:
        with contextlib.suppress(RbmError):
            find_layout(name, samples[title], None, options, need_labels=False)
            readable.append(title)
    return readable or [max(filled, key=lambda title: len(samples[title]))]
