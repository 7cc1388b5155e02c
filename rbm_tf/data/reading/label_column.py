"""Finds the column that says which pairs are paraphrases. To miss it would train on negatives."""

from rbm_tf.data.reading import contents, names
from rbm_tf.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.reading.table import Column


def label_columns(others: list[Column], options: ReadOptions, is_nameless: bool) -> list[Column]:
    """Of the columns that are no side of the pairs, those with the best claim to be the label."""
    if options.threshold is not None:
        numeric = [x for x in others if contents.scores(x.cells) and not _is_an_id(x)]
        scored = (
            [x for x in numeric if names.names_a_rating(x.title)]
            or [x for x in numeric if names.hints_at_a_label(x.title)]
            or [x for x in numeric if contents.holds_a_scale(x.cells) and not _is_other(x)]
        )
        # Beside scores, a column of 0 and 1 is not what the threshold is for.
        if scored:
            return [x for x in scored if not contents.holds_labels(x.cells, options)] or scored
    named = [x for x in others if names.names_a_label(x.title)]
    alike = [x for x in others if contents.holds_labels(x.cells, options)]
    named = named or [x for x in alike if names.may_name_a_label(x.title)]
    if len(named) > 1:
        return [x for x in named if x in alike] or named
    # Under a name that we do not know, yes and no may answer any question ("checked?").
    return named or (alike if options.labels or is_nameless else [])


def looks_like_a_label(column: Column, is_nameless: bool, follows_sides: bool) -> bool:
    """Whether it is so like a label that the user must say whether it is one."""
    title, cells = column.title, column.cells
    if _is_an_id(column):
        return False
    if names.names_a_rating(title) or contents.holds_some_labels(cells, DEFAULT_OPTIONS):
        return True
    judged = contents.share_of_judgements(cells)
    if _is_other(column) or not cells:
        return judged >= 0.5 and len(set(cells)) > 1
    if judged:
        return True
    numbers = contents.scores(cells)
    if names.hints_at_a_label(title):
        return bool(numbers) or len(set(cells)) <= 10
    if contents.holds_a_scale(cells):
        # Whole numbers past five may as well count something.
        is_graded = not all(x.is_integer() for x in numbers) or min(numbers) < max(numbers) <= 5
        if is_graded or (is_nameless and follows_sides):
            return True
    return is_nameless and contents.holds_grades(cells)


def could_matter(column: Column, has_label: bool) -> bool:
    """Whether a column that is not read might yet hold labels or further paraphrases."""
    if _is_an_id(column) or _is_other(column):
        return False
    cells = column.cells
    if contents.holds_sentences(cells, DEFAULT_OPTIONS):
        return True
    is_graded = contents.holds_a_scale(cells) or contents.holds_grades(cells)
    return not has_label and (is_graded or names.hints_at_a_label(column.title))


def _is_an_id(column: Column) -> bool:
    """A `label_id` numbers the classes."""
    is_label = names.hints_at_a_label(column.title) and not contents.holds_ids(column.cells)
    is_label = is_label and contents.holds_some_labels(column.cells, DEFAULT_OPTIONS)
    return column.is_index or (names.names_an_id(column.title) and not is_label)


def _is_other(column: Column) -> bool:
    return names.names_other_details(column.title)
