"""Finds a table's header and its source, target and label columns."""

from collections.abc import Callable
from typing import NamedTuple, NoReturn

from rbm_tf.data.reading import contents, names
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import Row, excerpt
from rbm_tf.errors import RbmError

# How many rows of titles and export details may stand above a header.
MAX_TITLE_ROWS = 30
# Which of the two such a column is shows only in what it holds.
_SIDE_OR_LABEL = ("target", "paraphrase", "output")

HeaderFinder = Callable[[list[Row], ReadOptions], int | None]


class Layout(NamedTuple):
    """Where the pairs are. Columns count from 0, and `header` indexes the sampled rows."""

    source: int
    target: int
    label: int | None
    header: int | None = None
    header_is_guessed: bool = False


def find_header(rows: list[Row], options: ReadOptions) -> int | None:
    """The index of the first row that holds known column names, or those of `options.columns`."""
    if options.header is False:
        return None
    wanted = {names.plain(name) for name in options.columns or () if not name.isdecimal()}
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        if (wanted and wanted <= set(map(names.plain, row.cells))) or names.side_columns(row.cells):
            return index
    return None


def find_layout(
    name: str, sample: list[Row], keys: list[str] | None, options: ReadOptions, need_labels: bool
) -> Layout:
    """Goes by `options`, then by the columns' names, then by what they hold.

    Without `need_labels`, doubt about the label column is no fault: the pairs are unlabelled.
    """
    header = find_header(sample, options) if keys is None else None
    is_guessed = False
    if keys is None and header is None and options.header is not False:
        header = _unnamed_header(sample, options)
        is_guessed = header is not None and not options.header
    body = sample if header is None else sample[header + 1 :]
    titles = keys if header is None else sample[header].cells
    columns = _Columns(f"{name}: row {sample[header or 0].number}", titles, body, options)
    if options.columns:
        source, target, label = columns.as_given(options.columns)
    else:
        source, target = columns.sides()
        try:
            label = columns.label(source, target)
        except RbmError:
            if need_labels:
                raise
            label = None
    return Layout(source, target, label, header, is_guessed)


def _unnamed_header(sample: list[Row], options: ReadOptions) -> int | None:
    """The first full row, if the user said that there is a header or if it looks like one."""
    width = max(len(row.cells) for row in sample)
    if [cell for cell in sample[0].cells if cell][:3] in (["0", "1"], ["0", "1", "2"]):
        return 0  # What pandas calls columns that have no names.
    # Judged by the later rows, which no title or header is among.
    later = sample[len(sample) // 2 :]
    used = [i for i in range(width) if 2 * len(contents.column(later, i)) > len(later)]
    sides = [i for i in used if contents.holds_sentences(contents.column(later, i), options)]
    for index, row in enumerate(sample[:MAX_TITLE_ROWS]):
        filled = [i for i in used if contents.column([row], i)]
        # pandas leaves the first column, its index, without a name.
        if filled and set(used) - {0} <= set(filled) and set(sides) <= set(filled):
            rest = sample[index + 1 :]
            is_header = options.header or (
                rest and sides and contents.heads_the_rest(row, rest, sides, options)
            )
            return index if is_header else None
    return 0 if options.header else None


class _Columns:
    def __init__(
        self, place: str, titles: list[str] | None, body: list[Row], options: ReadOptions
    ) -> None:
        self._place, self._options, self._has_titles = place, options, titles is not None
        titles = titles or []
        width = max([len(titles), *(len(row.cells) for row in body)])
        self._titles = [title.strip() for title in titles] + [""] * (width - len(titles))
        self._cells = [contents.column(body, index) for index in range(width)]

    def as_given(self, wanted: tuple[str, ...]) -> tuple[int, int, int | None]:
        found = [self._find(name) for name in wanted]
        if len(set(found)) < len(found):
            self._fail("--columns names one column twice")
        return found[0], found[1], found[2] if len(found) == 3 else None

    def sides(self) -> tuple[int, int]:
        named = names.side_columns(self._titles)
        if named:
            sources, targets = (
                side if len(side) == 1 else list(filter(self._holds_sentences, side))
                for side in named
            )
            targets = [i for i in targets if not self._holds_labels(i)]
            if len(sources) == len(targets) == 1:
                return sources[0], targets[0]
        prose = list(filter(self._holds_sentences, range(len(self._titles))))
        if len(self._titles) == 2 and all(map(self._holds_words, (0, 1))):
            return 0, 1
        if len(prose) != 2:
            count = "more than two columns" if len(prose) > 2 else "no two columns"
            self._fail(f"{count} hold sentences")
        return prose[0], prose[1]

    def label(self, source: int, target: int) -> int | None:
        others = [index for index in range(len(self._titles)) if index not in (source, target)]
        named = [index for index in others if names.names_a_label(self._titles[index])]
        alike = list(filter(self._holds_labels, others))
        named = named or [i for i in alike if names.plain(self._titles[i]) in _SIDE_OR_LABEL]
        if len(named) > 1:
            named = [index for index in named if index in alike] or named
        if len(named) == 1:
            return named[0]
        # Under a name that we do not know, yes and no may answer any question ("checked?").
        is_nameless = all(title.isdecimal() for title in self._titles if title)
        if len(alike) == 1 and not named and (self._options.labels or is_nameless):
            return alike[0]
        doubtful = named or [i for i in others if self._may_be_label(i)]
        if doubtful:
            self._fail(f"cannot tell whether column {self._describe(doubtful[0])} is the label")
        return None

    def _may_be_label(self, index: int) -> bool:
        title, cells = self._titles[index], self._cells[index]
        is_pandas_index = self._has_titles and index == 0 and not title
        if names.names_an_id(title) or is_pandas_index:
            return False
        if names.names_a_rating(title) or contents.holds_some_labels(cells, self._options):
            return True
        return not self._has_titles and contents.holds_grades(cells)

    def _holds_sentences(self, index: int) -> bool:
        is_category = names.names_a_category(self._titles[index])
        return not is_category and contents.holds_sentences(self._cells[index], self._options)

    def _holds_words(self, index: int) -> bool:
        is_category = names.names_a_category(self._titles[index]) or self._holds_labels(index)
        return not is_category and contents.holds_words(self._cells[index])

    def _holds_labels(self, index: int) -> bool:
        return contents.holds_labels(self._cells[index], self._options)

    def _find(self, name: str) -> int:
        exact = [i for i, title in enumerate(self._titles) if title == name]
        alike = [i for i, t in enumerate(self._titles) if t and names.plain(t) == names.plain(name)]
        if name.isdecimal() and 1 <= int(name) <= len(self._titles):
            return int(name) - 1
        if len(exact or alike) != 1:
            self._fail(f"{'several columns are' if alike else 'no column is'} called {name!r}")
        return (exact or alike)[0]

    def _describe(self, index: int) -> str:
        shown = self._titles[index] or next(iter(self._cells[index]), "")
        return f"{index + 1} ({excerpt(shown)})"

    def _fail(self, cause: str) -> NoReturn:
        listed = ", ".join(map(self._describe, range(min(len(self._titles), 10)))) or "none"
        raise RbmError(
            f"{self._place}: {cause}; pass --columns=SOURCE,TARGET[,LABEL] by name or number. "
            f"The columns are {listed}"
        )
