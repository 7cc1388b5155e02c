"""Finds a table's source, target and label columns."""

from typing import NamedTuple, NoReturn

from rbm_tf.data.reading import contents, label_column, lists, names
from rbm_tf.data.reading.headers import find_header, guess_header
from rbm_tf.data.reading.options import ReadOptions
from rbm_tf.data.reading.table import Column, Row, columns_of, excerpt
from rbm_tf.errors import RbmError


class Layout(NamedTuple):
    """Where the pairs are. Columns count from 0, and `header` indexes the sampled rows."""

    source: int
    targets: dict[int, str | None]  # Each with what separates the paraphrases in one cell.
    label: int | None
    header: int | None
    header_is_guessed: bool
    unread: list[str]  # Other columns that the user may have meant to be read.


def find_layout(
    name: str, sample: list[Row], keys: list[str] | None, options: ReadOptions, need_labels: bool
) -> Layout:
    """Goes by `options`, then by the columns' names, then by what they hold.

    Without `need_labels`, doubt about the label column is no fault: the pairs are unlabelled.
    """
    header = find_header(sample, options) if keys is None else None
    is_guessed = False
    if keys is None and header is None:
        header = _unnamed_header(sample, options)
        is_guessed = header is not None and not options.header
    body = sample if header is None else sample[header + 1 :]
    titles = keys if header is None else sample[header].cells
    chooser = _Chooser(f"{name}: row {sample[header or 0].number}", titles, body, options)
    unread = []
    if options.columns:
        source, targets, label = chooser.as_given(options.columns)
    else:
        source, targets = chooser.sides()
        # A note that stands alone, below the table, says nothing of any pair.
        others = columns_of(titles, [x for x in body if contents.column([x], source.number)])
        taken = {column.number for column in (source, *targets)}
        others = [x for x in others if x.number not in taken and (x.title or x.cells)]
        label = chooser.label(others, max(taken), need_labels)
        if need_labels:
            unread = [x for x in others if x != label and label_column.could_matter(x, bool(label))]
    separators = {
        x.number: lists.find_separator(x.cells) if names.names_paraphrases(x.title) else None
        for x in targets
    }
    number = label.number if label else None
    return Layout(source.number, separators, number, header, is_guessed, list(map(str, unread)))


def _unnamed_header(sample: list[Row], options: ReadOptions) -> int | None:
    is_pandas = [cell for cell in sample[0].cells if cell][:3] in (["0", "1"], ["0", "1", "2"])
    if is_pandas and options.header is not False:
        return 0  # What pandas calls columns that have no names.
    # Judged by the later rows, which no title or header is among.
    later = sample[len(sample) // 2 :]
    used = [x for x in columns_of(None, later) if 2 * len(x.cells) > len(later)]
    sides = [x.number for x in used if contents.holds_sentences(x.cells, options)]

    def is_full(row: Row) -> bool:
        filled = {x.number for x in used if contents.column([row], x.number)}
        # pandas leaves the first column, its index, without a name.
        return bool(filled) and ({x.number for x in used} - {0}).union(sides) <= filled

    def stands_out(row: Row, rest: list[Row]) -> bool:
        return bool(rest and sides) and contents.heads_the_rest(row, rest, sides, options)

    return guess_header(sample, options, is_full, stands_out)


class _Chooser:
    def __init__(
        self, place: str, titles: list[str] | None, body: list[Row], options: ReadOptions
    ) -> None:
        self._place, self._options = place, options
        self._columns = columns_of(titles, body)

    def as_given(self, wanted: tuple[str, ...]) -> tuple[Column, list[Column], Column | None]:
        is_one = any(column.title.casefold() == wanted[1].casefold() for column in self._columns)
        targets = list(map(self._find, [wanted[1]] if is_one else wanted[1].split("+")))
        source, *label = map(self._find, wanted[::2])
        found = [column.number for column in (source, *targets, *label)]
        if len(set(found)) < len(found):
            self._fail("--columns names one column twice")
        return source, targets, label[0] if label else None

    def sides(self) -> tuple[Column, list[Column]]:
        if named := self._named_sides():
            return named
        prose = list(filter(self._holds_sentences, self._columns))
        listed = [x for x in self._columns if self._holds_lists(x)]
        plain = [x for x in prose if x not in listed]
        if len(plain) == len(listed) == 1 and not names.names_a_category(listed[0].title):
            return plain[0], listed
        if len(self._columns) == 2 and all(map(self._holds_words, self._columns)):
            prose = self._columns
        if len(prose) > 2:
            self._fail("more than two columns hold sentences", ", with + between several targets")
        if len(prose) < 2:
            self._fail("no two columns hold sentences")
        return prose[0], prose[1:]

    def label(self, others: list[Column], last_side: int, is_needed: bool) -> Column | None:
        is_nameless = all(x.title.isdecimal() for x in self._columns if x.title)
        found = label_column.label_columns(others, self._options, is_nameless)
        if len(found) == 1:
            return found[0]
        doubtful = [
            x
            for x in others
            if label_column.looks_like_a_label(x, is_nameless, x.number > last_side)
        ]
        if is_needed and (found or doubtful):
            column = (found or doubtful)[0]
            self._fail(f"cannot tell whether column {column} is the label", self._advice(column))
        return None

    def _named_sides(self) -> tuple[Column, list[Column]] | None:
        named = names.side_columns([column.title for column in self._columns])
        if not named:
            return None
        sources, targets = ([self._columns[index] for index in side] for side in named)
        if len(sources) > 1:
            sources = list(filter(self._holds_sentences, sources))
        if len(targets) > 1 or not names.is_a_usual_target(targets[0].title):
            targets = [x for x in targets if self._holds_sentences(x) or self._holds_lists(x)]
        targets = [x for x in targets if not self._holds_labels(x)]
        stems = {names.target_stem(x.title) for x in targets}
        if len(sources) != 1 or len(stems) != 1:
            return None
        if stems == {None}:
            return (sources[0], targets) if len(targets) == 1 else None
        # Beside `paraphrase 1` and `paraphrase 2`, a `source` may be a provenance.
        is_sure = names.is_a_usual_target(targets[0].title) or self._holds_words(sources[0])
        if not (is_sure or self._holds_sentences(sources[0])):
            return None
        alike = [x for x in self._columns if names.target_stem(x.title) in stems]
        alike.sort(key=lambda x: names.plain(x.title))  # The splits must not depend on their order.
        return sources[0], [x for x in alike if x in targets or self._may_hold_paraphrases(x)]

    def _may_hold_paraphrases(self, column: Column) -> bool:
        tests = self._holds_sentences, self._holds_lists, self._holds_words
        return not column.cells or any(test(column) for test in tests)

    def _holds_sentences(self, column: Column) -> bool:
        is_category = names.names_a_category(column.title)
        return not is_category and contents.holds_sentences(column.cells, self._options)

    def _holds_lists(self, column: Column) -> bool:
        if self._options.lists is False or not lists.holds_lists(column.cells):
            return False
        texts = [text for cell in column.cells for text in lists.items(cell) or ()]
        return contents.holds_sentences(texts, self._options)

    def _holds_words(self, column: Column) -> bool:
        is_category = names.names_a_category(column.title) or self._holds_labels(column)
        return not is_category and contents.holds_words(column.cells)

    def _holds_labels(self, column: Column) -> bool:
        return contents.holds_labels(column.cells, self._options)

    def _find(self, name: str) -> Column:
        exact = [x for x in self._columns if x.title == name]
        alike = [x for x in self._columns if x.title and names.plain(x.title) == names.plain(name)]
        if name.isdecimal() and 1 <= int(name) <= len(self._columns):
            return self._columns[int(name) - 1]
        if len(exact or alike) != 1:
            self._fail(f"{'several columns are' if alike else 'no column is'} called {name!r}")
        return (exact or alike)[0]

    def _advice(self, column: Column) -> str:
        """What else it takes to read that column as the label."""
        if not column.cells or self._holds_labels(column) or self._options.threshold is not None:
            return ""
        if contents.scores(column.cells):
            return ", or --threshold=SCORE for the lowest score of a paraphrase"
        values = ", ".join(map(excerpt, sorted(set(column.cells))[:6]))
        return f", or --labels=YES:NO to say which of {values} mean a paraphrase and which none"

    def _fail(self, cause: str, advice: str = "") -> NoReturn:
        raise RbmError(
            f"{self._place}: {cause}; pass --columns=SOURCE,TARGET[,LABEL] by name or number"
            f"{advice}. The columns are {', '.join(map(str, self._columns[:10])) or 'none'}"
        )
