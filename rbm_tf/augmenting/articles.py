"""Makes "a" or "an" fit the words that have been put after it."""

import re
import unicodedata

from rbm_tf.text.english import TAKES_A_DESPITE_A_VOWEL, TAKES_AN

_FIRST_WORD = re.compile(r"\d+|[^\W\d_]+")
_INITIALS = re.compile("[A-Z]{2,3}")
# In the middle of a sentence, "A" is a name, as in "plan A".
_ARTICLE_AT_END = re.compile(r"(?:(?<![\w'’./-])(an?|An|AN)|(?:^\W*|[.?!]\s+)(A))\s+[\"'“‘(]?$")


def with_fitting_article(before: str, words: str) -> str:
    """`before`, with the article that it may end in made to fit `words`.

    >>> with_fitting_article("rent a ", "SUV")
    'rent an '
    """
    is_shouted = before.isupper() and len(before.split()) > 1
    match = _ARTICLE_AT_END.search(before.lower() if is_shouted else before)
    if not match or not match.lastindex:
        return before
    start, end = match.span(match.lastindex)
    letter = "N" if is_shouted or before[start:end] == "AN" else "n"
    return before[: start + 1] + letter * _takes_an(words) + before[end:]


def _takes_an(words: str) -> bool:
    unaccented = "".join(unicodedata.normalize("NFD", character)[0] for character in words)
    word = next(iter(_FIRST_WORD.findall(unaccented)), "")
    # "SUV" is said letter by letter.
    word = (word[0] if _INITIALS.fullmatch(word) else word).lower()
    return bool(re.fullmatch(TAKES_AN, word)) and not re.fullmatch(TAKES_A_DESPITE_A_VOWEL, word)
