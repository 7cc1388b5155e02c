"""Tells what a column is from its values, for files whose header does not say."""

import re
import statistics
import unicodedata
from collections.abc import Callable

from rbm_tf.data.reading.labels import Verdict, as_number, as_score, judge
from rbm_tf.data.reading.names import could_name_a_side, names_a_category, plain
from rbm_tf.data.reading.options import DEFAULT_OPTIONS, ReadOptions
from rbm_tf.data.reading.table import NotText, Row

# A word and then another, or a run of a script that is written without spaces.
_PROSE = re.compile(r"[^\W\d_]\W{0,3}\s+\W{0,3}\w|\d\s+[^\W\d_]{3}|[\u0e00-\u0eff\u3040-\u9fff]{3}")
_WORDS = re.compile(r"(?=.*[^\W\d])[^_/]+")
# Verdicts on a pair that do not say by themselves whether it is a paraphrase.
_JUDGEMENT = re.compile(
    r"(?:not?|non|un|in|im|forward|reverse|partial(?:ly)?)?"
    r"(?:entail(?:s|ed|ment)?|contradict(?:s|ion|ory)?|related|correct|valid|relevant|equal|identical"
    r"|accept(?:ed|able)?|approved?|reject(?:ed)?|good|bad|wrong|ok(?:ay)?|pass|fail|keep|discard"
    r"|richtig|mismatch|supports|refutes)"
)
_MARK = re.compile(r"[+*]+|[xX]|\(\d, ?\d\)")


def column(rows: list[Row], index: int) -> list[str]:
    """The column's cells that are not empty."""
    return [cell for row in rows for cell in row.cells[index : index + 1] if cell.strip()]


def holds_labels(cells: list[str], options: ReadOptions) -> bool:
    """Whether nearly all cells are labels, and some say yes or no."""
    verdicts = [judge(cell, options) for cell in cells]
    decided = sum(verdict in (Verdict.YES, Verdict.NO) for verdict in verdicts)
    if options.labels is not None:
        return decided > 0 and not holds_ids(cells)
    return decided > 0 and verdicts.count(Verdict.UNKNOWN) <= len(cells) // 5


def holds_some_labels(cells: list[str], options: ReadOptions) -> bool:
    """Whether the cells take few values, of which some say yes or no."""
    is_few = len(set(cells)) <= 5 and not holds_ids(cells)
    decided = (holds_labels([cell], options) for cell in set(cells))
    return holds_labels(cells, options) or (is_few and any(decided))


def share_of_judgements(cells: list[str]) -> float:
    """Among a few values, the share of entailment classes, stars and other such marks."""
    values = list({cell.strip().casefold() for cell in cells})
    return _share(values, _is_a_judgement) if len(values) <= 8 else 0


def scores(cells: list[str]) -> list[float]:
    """The cells' numbers, or none unless nearly all cells that say anything are numbers."""
    said = [cell for cell in cells if judge(cell, DEFAULT_OPTIONS) is not Verdict.UNDECIDED]
    numbers = [number for number in map(as_score, said) if number is not None]
    return numbers if len(numbers) >= 0.8 * len(said) else []


def holds_a_scale(cells: list[str]) -> bool:
    """Whether the cells are numbers up to 100 that do not just number the rows."""
    numbers = scores(cells)
    counts_up = len(numbers) > 1 and numbers == sorted({x for x in numbers if x.is_integer()})
    return bool(numbers) and max(map(abs, numbers)) <= 100 and not counts_up


def holds_words(cells: list[str]) -> bool:
    """Whether the cells are text that varies, however short, and no codes or addresses."""
    text = _share(cells, lambda cell: bool(_WORDS.fullmatch(cell)))
    return text >= 0.8 and len(set(cells)) > len(cells) // 2


def holds_sentences(cells: list[str], options: ReadOptions) -> bool:
    """Whether at least half the cells are several words."""
    prose = _share(cells, lambda cell: not isinstance(cell, NotText) and bool(_PROSE.search(cell)))
    return prose >= 0.5 and not holds_labels(cells, options)


def holds_ids(cells: list[str]) -> bool:
    """Whether the cells are whole numbers that count up, or many that mostly differ."""
    numbers = [float(cell) for cell in cells if cell.strip().isdecimal()]
    if len(numbers) < max(3, 0.9 * len(cells)):
        return False
    return numbers == sorted(set(numbers)) or len(set(numbers)) > max(6, len(cells) // 2)


def holds_grades(cells: list[str]) -> bool:
    """Whether the cells are a few words again and again, or numbers on a scale of similarity."""
    distinct = len(set(cells))
    if holds_ids(cells) and distinct == len(cells):
        return False
    numbers = [number for number in map(as_number, cells) if number is not None]
    is_scale = len(numbers) > max(2, 0.9 * len(cells)) and max(map(abs, numbers)) <= 10
    return is_scale or 2 <= distinct <= min(5, len(cells) // 2)


def heads_the_rest(first: Row, rest: list[Row], sides: list[int], options: ReadOptions) -> bool:
    """Whether `first` is a header of names that we do not know, judging by how it stands out."""
    if any(names_a_category(cell) and not holds_labels([cell], options) for cell in first.cells):
        return True
    for index, cell in enumerate(first.cells):
        below = column(rest, index)
        if index in sides or not cell.strip():
            continue
        if holds_labels(below, options) or _share(below, lambda c: as_number(c) is not None) > 0.9:
            is_value = bool(scores([cell])) or as_number(cell) is not None
            is_value = is_value or holds_labels([cell], options)
            is_value = is_value or judge(cell, DEFAULT_OPTIONS) is not Verdict.UNKNOWN
            return not is_value
    return all(_is_title(first.cells[index], column(rest, index)) for index in sides)


def _is_a_judgement(value: str) -> bool:
    is_symbol = unicodedata.category(value[0]) == "So" and not plain(value)
    return is_symbol or bool(_JUDGEMENT.fullmatch(plain(value)) or _MARK.fullmatch(value))


def _is_title(cell: str, below: list[str]) -> bool:
    words = len(cell.split())
    if (
        not below
        or not could_name_a_side(cell)
        or len(cell) > 30
        or not cell.strip()[-1:].isalnum()
    ):
        return False
    punctuated = _share(below, lambda sentence: not sentence.strip()[-1].isalnum()) >= 0.8
    return punctuated or statistics.median(len(sentence.split()) for sentence in below) > 2 * words


def _share(cells: list[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, cells)) / max(len(cells), 1)
