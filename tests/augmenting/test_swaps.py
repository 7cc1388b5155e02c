import rbm_tf
from rbm_tf.augmenting.articles import with_fitting_article

CITIES = "Bonn", "Riga", "Kyiv", "Quito", "Accra", "Hanoi"
TRIPS = [(f"book seat {i} to [{city}](city)", "book") for i, city in enumerate(CITIES)]


def swapped(rows, **options):
    return [x[0] for x in rbm_tf.augment(rows, swap_entities=True, new_only=True, **options)]


def test_values_come_from_the_same_type_and_the_article_and_offsets_follow(script):
    def record(text, *entities):
        spans = [[text.index(x), text.index(x) + len(x), kind] for x, kind in entities]
        return {"text": text, "intent": "order", "entities": spans}

    rows = [
        record("bring a latte to Bonn", ("latte", "drink"), ("Bonn", "city")),
        record("An espresso for me", ("espresso", "drink")),
    ]
    script |= {"bring a latte to Bonn": ["take a latte to Bonn"], "An espresso for me": []}
    new = rbm_tf.augment(rows, swap_entities=True, new_only=True, scores=True, n=1)
    assert [{key: x[key] for key in rows[0]} for x in new] == [
        record("take an espresso to Bonn", ("espresso", "drink"), ("Bonn", "city")),
        record("A latte for me", ("latte", "drink")),
    ]
    assert [list(x.values())[-1] for x in new] == [0.5, 1.0]


def test_the_seed_decides_the_values(script):
    assert swapped(TRIPS, seed=1) == swapped(TRIPS, seed=1) != swapped(TRIPS, seed=2)


def test_one_value_stays_one_and_two_stay_two(script):
    text = "from [Bonn](city) to [Riga](city) and back to [Bonn](city)"
    script["from Bonn to Riga and back to Bonn"] = []
    new = [x for x in swapped([(text, "book"), *TRIPS], n=5) if x.startswith("from")]
    assert len(new) > 1
    for text in new:
        first, second, third = (part.split("]")[0] for part in text.split("[")[1:])
        assert first == third != second


def test_a_phrase_to_keep_is_not_swapped_out(script):
    new = swapped([("fly me to [Bonn](city)", "fly"), *TRIPS[1:]], keep=["to bonn"])
    assert [x for x in new if "fly" in x] == [
        "please fly me to [Bonn](city)",
        "fly me to [Bonn](city) please",
    ]


def test_a_value_that_decides_the_label_is_not_swapped(script):
    rows = [("lamp [on](state) now", "on"), ("lamp [off](state) now", "off")]
    new = rbm_tf.augment(rows, swap_entities=True, new_only=True)
    assert len(new) == 4
    assert all(f"[{label}]" in text for text, label in new)


def test_the_article_goes_by_sound():
    with_an = "hour SUV 8pm 11,000 $80 onion unknown umbrella éclair MP3 x-ray upgrade XL"
    with_a = "house USB NASA 110 one-way European unicorn U-turn 東京 UK fry"
    for article, words in (("an", with_an), ("a", with_a)):
        for word in words.split():
            fitted = {with_fitting_article(x, f"{word} thing") + word for x in ("a ", "an ")}
            assert fitted == {f"{article} {word}"}


def test_only_an_article_is_changed_and_its_case_is_kept():
    for before in ("plan A ", "pizza ", "type-a ", "", "a big "):
        assert with_fitting_article(before, "egg") == before
    befores = "A ", "Yes. A ", "I WANT A ", 'add a "'
    afters = ["An ", "Yes. An ", "I WANT AN ", 'add an "']
    assert [with_fitting_article(x, "egg") for x in befores] == afters


def test_a_swap_brings_in_no_word_to_avoid_and_no_row_of_the_same_length(script):
    others = list(CITIES[1:])
    assert all("Bonn" in x for x in swapped(TRIPS, avoid=others) if "seat 0" in x)
    assert not all("Bonn" in x for x in swapped(TRIPS) if "seat 0" in x)
    assert all("please" in x for x in swapped(TRIPS, length="longer"))
    assert not all("please" in x for x in swapped(TRIPS))
