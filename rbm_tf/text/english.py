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
MULTIPLES = {"twice": "two", "thrice": "three"}
QUESTION_WORDS = _words("what which who whom whose when where why how")
AUXILIARIES = _words(
    "am is are was were do does did have has had can could will would shall should may might must"
)
SUBJECTS = _words("i you he she we they")
QUESTION_OPENERS = (*QUESTION_WORDS, *AUXILIARIES, "whats")
# Before a name, one of these is not its first word.
SENTENCE_OPENERS = QUESTION_OPENERS + _words(
    "a an the this that these those my your our his her their its any some all every no if but and"
    " so as in on at to for from with about after before since please hi hello hey dear thanks yes"
    " add ask book bring buy call cancel check choose click compare contact create delete download"
    " email enable explain find get give install invite join learn let list make meet message"
    " order pay play press put read remind remove run search see select send show start stop take"
    " tell text try turn update use visit watch"
)
# An answer of only these has no other wording that is sure to mean the same.
REPLIES = _words("yes yeah yep yup sure no nope nah ok okay not none never nothing")
COURTESIES = _words("please thanks thank you sorry really")
# A full stop after one of these seldom ends the sentence.
ABBREVIATIONS = _words(
    "mr mrs ms dr prof jr sr gen sgt capt col lt gov sen rev st mt ft ave rd vs etc approx rs inc"
    " ltd corp co pvt dept govt univ fig vol jan feb apr aug sep sept oct nov dec"
)
# Patterns for a word that starts with the sound of a vowel, and the exceptions to that.
TAKES_AN = (
    r"[aeiouàéè].*|(?:hour|honest|hono|heir).*|8.*|1[18](?:\d{3})*(?:\D.*)?|[fhlmnrsx][^aeiouy]*"
)
TAKES_A_DESPITE_A_VOWEL = (
    r"(?:eu|ewe|u[bfklrstv][aeiou]|uni(?:[^mnd]|mo|di)|unan|ukr|uga|u\.).*|once|one|u[^aeiouynpmg]*"
)
# These tell English from French, Spanish, German, Italian, Portuguese and Dutch.
OWN_WORDS = _words(
    "the and of to is are were be been it its this that these those my your our their his she we"
    " you they what which who when where why how can could would should does did have with from at"
    " about not please there"
)
FOREIGN_WORDS = _words(
    "un une le la les des du de et est je tu il elle nous vous ne pas pour avec dans sur que qui"
    " quel quelle où ce cette mon ma mes votre au aux à en"
    " el los las una es está y por para con qué cómo dónde cuándo cuál mi su del al se lo puedo"
    " quiero tengo"
    " der das ein eine einen ist sind ich sie wir nicht und mit für von zu wie wo mein meine den"
    " dem kann bitte auf"
    " gli di che è sono della mio mia posso vorrei"
    " um uma não meu minha onde como quero você da em é"
    " het een ik niet voor mijn hoe waar wat naar"
)


def pattern(words: Iterable[str]) -> str:
    return "|".join(words)
