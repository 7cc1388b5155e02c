"""Tells when a paraphrase only pads an example that has too few words to reword.

Given "[Oslo](city)", the model must keep the entity and must change something, so it writes
"Oslo was", and scores that well. The lists of words are English.
"""

import re

from rbm_tf.augmenting.entities import Entities, places
from rbm_tf.text import english

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_POLITE = re.compile(r"please|pls|kindly|thanks")
_REPLY = re.compile(english.pattern([*english.REPLIES, "thanks"]))
# Words that lead up to another, and so end no sound phrase.
_LEADING = re.compile(
    r"a|an|the|my|and|or|but|to|from|in|on|at|of|for|with|by|via|near|about|is|are|was|were"
)
_FILLER = re.compile(r"just|only|also|maybe|one|some|it|it['’]s|that|that['’]s|this|you")


def is_padded(source: Entities, paraphrase: str) -> bool:
    if _words(paraphrase, but=_POLITE) == _words(source.plain, but=_POLITE):
        return False
    words, new_words = _words(source.plain), _words(paraphrase)
    outside = _words(_without(source.phrases, source.plain), but=_POLITE)
    content = [x for x in outside if not any(k.fullmatch(x) for k in (_REPLY, _LEADING, _FILLER))]
    if not content and (source.phrases or any(map(_REPLY.fullmatch, words))):
        return True
    if len(words) == 1:
        # A word in another's place may be sound. Words around it say something new.
        return words[0] in new_words
    ending = new_words[-1:] if new_words[-1:] != words[-1:] else []
    return len(content) == 1 and bool(source.phrases) and any(map(_LEADING.fullmatch, ending))


def _words(text: str, but: re.Pattern[str] | None = None) -> list[str]:
    words = _WORD.findall(text.casefold().replace("thank you", "thanks"))
    return [word for word in words if not (but and but.fullmatch(word))]


def _without(phrases: list[str], text: str) -> str:
    characters = list(text)
    for start, end in (place for phrase in phrases for place in places(phrase, text)):
        characters[start:end] = " " * (end - start)
    return "".join(characters)
