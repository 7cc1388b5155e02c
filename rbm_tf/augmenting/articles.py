"""Makes "a" or "an" fit the words that have been put after it."""

import re
import unicodedata

_FIRST_WORD = re.compile(r"\d+|[^\W\d_]+")
_SPELLED_OUT = re.compile(r"\w|[A-Z]{2,3}|(?i:[^aeiouy]+|u[^aeiouygmnp]+)")  # x, SUV, mp, usb
_VOWEL_SOUND = re.compile(
    r"8|1[18](?:\d{3})*$|hour|hono|honest|heir"
    r"|(?!eu|ewe|once$|one$|u[bfklrstv][aeiou]|ukr|uga|unan|uni(?![mnd]))[aeiou]"
)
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
    if word.isalpha() and _SPELLED_OUT.fullmatch(word):
        return word[0].lower() in "aefhilmnorsx"
    return bool(_VOWEL_SOUND.match(word.lower()))
