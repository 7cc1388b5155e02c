"""A small templated corpus, so that the demo needs no download."""

import itertools
import random
from collections.abc import Iterator

from rbm_tf.data.pairs import Pair

# Each intent is one meaning in several phrasings, which all use the same slots.
_INTENTS = (
    ("How do I get to {city}?", "What is the way to {city}?", "How can I reach {city}?",
     "Which road leads to {city}?"),
    ("What is the weather like in {city}?", "How is the weather in {city}?",
     "What kind of weather does {city} have?", "Tell me about the weather in {city}."),
    ("How many people live in {city}?", "What is the population of {city}?",
     "How large is the population of {city}?", "How many residents does {city} have?"),
    ("Where should I stay in {city}?", "What is a good hotel in {city}?",
     "Can you recommend a hotel in {city}?", "Which hotel in {city} is worth booking?"),
    ("How far is {city} from {place}?", "What is the distance between {city} and {place}?",
     "How many miles is it from {city} to {place}?", "How far apart are {city} and {place}?"),
    ("Book a table for {number} in {city}.", "Reserve a table for {number} people in {city}.",
     "I need a table for {number} in {city}.", "Can you get us a table for {number} in {city}?"),
    ("How old is {name}?", "What is the age of {name}?", "What age is {name}?",
     "Do you know how old {name} is?"),
    ("Where was {name} born?", "What is the birthplace of {name}?",
     "In which town was {name} born?", "Where does {name} come from?"),
    ("What does {name} do for a living?", "What job does {name} have?",
     "What is the profession of {name}?", "How does {name} earn a living?"),
    ("How can I contact {name}?", "How do I get in touch with {name}?",
     "What is the best way to reach {name}?", "Is there a way to contact {name}?"),
    ("Send {number} dollars to {name}.", "Please pay {name} {number} dollars.",
     "Transfer {number} dollars to {name}.", "I want to send {name} {number} dollars."),
    ("Remind me to call {name} on {day}.", "Set a reminder to phone {name} on {day}.",
     "On {day}, remind me to call {name}.", "Do not let me forget to call {name} on {day}."),
    ("{name} moved to {city} last year.", "Last year, {name} moved to {city}.",
     "{name} relocated to {city} a year ago.", "{name} has lived in {city} since last year."),
    ("Why did {name} leave {company}?", "What made {name} quit {company}?",
     "For what reason did {name} leave {company}?", "Why did {name} stop working at {company}?"),
    ("Who founded {company}?", "Who is the founder of {company}?", "Who started {company}?",
     "By whom was {company} founded?"),
    ("How do I get a job at {company}?", "How can I get hired by {company}?",
     "What does it take to work at {company}?", "What is the best way to join {company}?"),
    ("How do I close my {company} account?", "How can I delete my {company} account?",
     "I want to cancel my account with {company}.", "Help me close my account with {company}."),
    ("My {thing} from {company} has not arrived.",
     "I am still waiting for my {thing} from {company}.",
     "{company} has not delivered my {thing}.", "The {thing} I ordered from {company} never came."),
    ("How much does a {thing} cost in {city}?", "What is the price of a {thing} in {city}?",
     "How expensive is a {thing} in {city}?", "What would I pay for a {thing} in {city}?"),
    ("Where can I learn {skill} in {city}?", "Who teaches {skill} in {city}?",
     "Are there {skill} classes in {city}?", "Where in {city} can I study {skill}?"),
)  # fmt: skip
_COMMON = {
    "name": ("Alice", "Omar", "Priya", "Chen", "Maria", "Kofi", "Ivan", "Sara"),
    "city": ("Paris", "Tokyo", "Cairo", "Lima", "Oslo", "Delhi", "Nairobi", "Sydney", "Toronto"),
    "place": ("London", "Madrid", "Seoul", "Lagos", "Boston", "Dublin"),
    "company": ("Acme", "Northwind", "Contoso"),
    "number": tuple(map(str, range(2, 21))),
    "day": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "thing": ("laptop", "bicycle", "camera", "sofa", "guitar", "phone", "jacket", "kettle"),
    "skill": ("chess", "piano", "cooking", "Spanish", "painting", "yoga"),
}
# Most proper names are made up and occur in a few pairs only, so a model must learn to copy them.
_PROPER = ("name", "city", "place", "company")
_MADE_UP_SHARE = 0.8
_SYLLABLES = tuple(map("".join, itertools.product("bdfgklmnprstvz", "aeiou")))

Fillers = dict[str, str]
Intent = tuple[str, ...]


def synthetic_pairs(count: int, seed: int) -> list[Pair]:
    """`count` distinct pairs, half of them paraphrases, in many small groups of linked sentences.

    A negative differs from its source in the intent or in one filler, never in both.
    """
    rng = random.Random(seed)
    pairs = list(itertools.islice(_endless_pairs(rng), count))
    rng.shuffle(pairs)
    return pairs


def _endless_pairs(rng: random.Random) -> Iterator[Pair]:
    used: set[str] = set()
    while True:
        intent = rng.choice(_INTENTS)
        fillers = {slot: _filler(slot, rng) for slot in _slots(intent)}
        source, target = (phrasing.format_map(fillers) for phrasing in rng.sample(intent, 2))
        other = _something_else(intent, fillers, rng)
        if used.isdisjoint((source, target, other)):
            used.update((source, target, other))
            yield Pair(source, target, 1)
            first, second = rng.sample((rng.choice((source, target)), other), 2)
            yield Pair(first, second, 0)


def _something_else(intent: Intent, fillers: Fillers, rng: random.Random) -> str:
    changed = dict(fillers)
    if rng.random() < 0.5:
        slot = rng.choice(list(fillers))
        while changed[slot] == fillers[slot]:
            changed[slot] = _filler(slot, rng)
    else:
        related = [i for i in _INTENTS if i != intent and fillers.keys() & set(_slots(i))]
        intent = rng.choice(related)
        changed = {slot: fillers.get(slot) or _filler(slot, rng) for slot in _slots(intent)}
    return rng.choice(intent).format_map(changed)


def _slots(intent: Intent) -> list[str]:
    return [slot for slot in _COMMON if f"{{{slot}}}" in intent[0]]


def _filler(slot: str, rng: random.Random) -> str:
    if slot in _PROPER and rng.random() < _MADE_UP_SHARE:
        return "".join([*rng.choices(_SYLLABLES, k=3), rng.choice(("", "n", "r", "s"))]).title()
    return rng.choice(_COMMON[slot])
