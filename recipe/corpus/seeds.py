"""Prints what each source of a batch is to be invented from, so that sources do not repeat.

python -m recipe.corpus.seeds news-1
"""

import dataclasses
import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import huggingface_hub
from absl import app

BATCH_SIZE = 1000
# Its vocabulary is a list of frequent English words that owes nothing to a test set.
_WORDS_FROM, _REVISION = "facebook/bart-base", "aadd2ab0ae0c8268c7c9693540e9904811f36177"

_SERVICES = (
    "airline, bank, broadband, car hire, clinic, council, delivery, energy, gaming, gym, hotel,"
    " insurance, landlord, mobile phone, online shop, payroll, pharmacy, railway, restaurant,"
    " school, software, streaming, tax, tickets"
)
_APPS = (
    "alarms, banking, calendar, camera, car, chat, cooking, email, files, fitness, lists, maps,"
    " music, news, shopping, smart home, spreadsheet, terminal, travel, weather"
)
_SUBJECTS = (
    "animals, architecture, astronomy, books, chemistry, computing, economics, education, farming,"
    " film, food, geography, history, language, law, medicine, music, physics, plants, politics,"
    " religion, sport, television, transport, war"
)
_DESKS = (
    "accidents, arts, business, celebrities, courts, crime, diplomacy, elections, environment,"
    " football, health, local affairs, other sport, parliament, science, technology, weather"
)
_LIFE = "family, friends, health, hobbies, home, money, neighbours, pets, study, travel, work"
# What a paraphraser tends to get wrong. A source is asked to hold one, or nothing in particular.
_FEATURES = (
    "negation, modal, number, date or time, name, comparison, condition, cause, two parties,"
    " quantifier, list, idiom, any, any, any, any"
)


@dataclasses.dataclass(frozen=True)
class Kind:
    domains: str
    registers: str
    words: tuple[int, int]


KINDS = {
    "commands": Kind(_APPS, "terse, polite, spoken, as a question, as a wish", (3, 14)),
    "support": Kind(_SERVICES, "plain, polite, worried, terse, non-native", (5, 18)),
    "complaints": Kind(_SERVICES, "angry, weary, formal, sarcastic, plain", (6, 18)),
    "queries": Kind(f"{_SUBJECTS}, {_LIFE}", "keywords, lower-case question", (3, 10)),
    "replies": Kind(f"{_LIFE}, {_SERVICES}", "casual, polite, curt, warm, unsure", (2, 8)),
    "interface": Kind(_APPS, "error, prompt, notice, tooltip, email, bot reply", (4, 18)),
    "sloppy": Kind(f"{_SERVICES}, {_LIFE}", "no punctuation, typos, texting, run-on", (5, 18)),
    "questions": Kind(f"{_SUBJECTS}, {_LIFE}", "advice, fact, opinion, how-to, yes-no", (5, 18)),
    "everyday": Kind(_LIFE, "spoken, plain, storytelling", (5, 16)),
    "news": Kind(_DESKS, "wire report, tabloid, feature, quotation, reported speech", (21, 42)),
    "encyclopedia": Kind(_SUBJECTS, "biography, place, work, event, definition, process", (21, 42)),
    "messages": Kind(_SERVICES, "question, complaint, request, agent's reply, review", (21, 36)),
    "business": Kind(_SERVICES, "email, report, contract, advertisement, minutes", (21, 38)),
    "guides": Kind(f"{_APPS}, {_LIFE}", "manual, advice, warning, textbook, abstract", (21, 38)),
    "prose": Kind(
        f"{_SUBJECTS}, {_LIFE}", "novel, blog, opinion, speech, forum question", (21, 40)
    ),
}


def seeds(batch: str, words: Sequence[str]) -> Iterator[str]:
    """The same batch name, such as `news-1`, always gives the same lines."""
    kind, rng = KINDS[batch.partition("-")[0]], random.Random(batch)
    for word in rng.sample(words, BATCH_SIZE):
        choices = (kind.domains, kind.registers, _FEATURES)
        drawn = [rng.choice(choice.split(", ")) for choice in choices]
        yield "|".join([word, *drawn, str(rng.randint(*kind.words))])


def main(arguments: list[str]) -> None:
    if len(arguments) != 2 or arguments[1].partition("-")[0] not in KINDS:
        raise app.UsageError(f"name a batch, such as news-1, of one of: {', '.join(KINDS)}")
    path = huggingface_hub.hf_hub_download(_WORDS_FROM, "tokenizer.json", revision=_REVISION)
    tokenizer = json.loads(Path(path).read_bytes())
    words = sorted(x[1:] for x in tokenizer["model"]["vocab"] if re.fullmatch("Ġ[a-z]{4,}", x))
    for number, seed in enumerate(seeds(arguments[1], words), 1):
        print(number, seed)


if __name__ == "__main__":
    app.run(main)
