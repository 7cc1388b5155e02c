from experiments.evaluators import comparison
from rbm_tf.data.pairs import Pair

PAIRS = [
    Pair("Why do cats sleep all day in summer?", "Why do cats sleep all day in summer?", 1),
    Pair("How can I learn to swim?", "Where is the nearest pool?", 0),
]


class Exact:
    def score(self, sources, targets):
        return [float(source == target) for source, target in zip(sources, targets, strict=True)]


class BagOfWords:
    def score(self, sources, targets):
        bags = ([set(text.lower().strip("?").split()) for text in x] for x in (sources, targets))
        return Exact().score(*bags)


def test_equally_accurate_evaluators_are_told_apart_by_the_probes():
    table = comparison({"exact": Exact(), "bag": BagOfWords()}, {"Test": PAIRS})
    rows = {
        cells[1]: cells[2:-1]
        for x in table.splitlines()
        if (cells := x.replace(" ", "").split("|"))
    }
    assert rows["Test:balancedaccuracy"] == ["2", "100.0", "100.0"]
    assert rows["Accepts:shuffled"][1:] == ["0.0", "100.0"]
    assert rows["Accepts:questionchanged"][1:] == ["0.0", "0.0"]
