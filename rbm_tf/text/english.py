"""The few closed classes of English words that rules refer to, in the tokenizer's lower case."""

from collections.abc import Iterable


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Any word that ends in "n't" is one too.
NEGATIONS = _words(
    "not no never none nobody nothing nowhere neither nor without cannot unable"
    " dont doesnt didnt isnt arent wasnt werent cant wont hasnt havent hadnt shouldnt couldnt"
    " wouldnt"
)
# "One" is left out, since it is more often a pronoun.
NUMBER_WORDS = _words(
    "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
    " hundred thousand million billion trillion lakh crore"
)
QUESTION_WORDS = _words("what which who whom whose when where why how")
AUXILIARIES = _words(
    "am is are was were do does did have has had can could will would shall should may might must"
)
QUESTION_OPENERS = (*QUESTION_WORDS, *AUXILIARIES, "whats")
# In the order in which to replace them.
CONTRACTIONS = {
    "can(?:'t|not)": "can not",
    "won't": "will not",
    "n't": "not",
    "'s": "is",
    "'re": "are",
    "'m": "am",
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
}


def pattern(words: Iterable[str]) -> str:
    return "|".join(words)
