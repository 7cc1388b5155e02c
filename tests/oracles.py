"""The networks again in float64 NumPy, one sentence at a time, as a check on the real ones."""

import numpy as np

from rbm_tf.models.layers.building import named_weights
from rbm_tf.text.sequences import END, PAD, START, UNKNOWN


def weights_of(network):
    return {name: x.numpy().astype(np.float64) for name, x in named_weights(network).items()}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    exp = np.exp(x - x.max(axis=-1, keepdims=True))
    return exp / exp.sum(axis=-1, keepdims=True)


def linear(weights, name, x):
    return x @ weights[f"{name}/kernel"] + weights.get(f"{name}/bias", 0)


def lstm(weights, name, x, cell, hidden):
    gates = linear(weights, name, x) + hidden @ weights[f"{name}/recurrent_kernel"]
    i, f, g, o = gates.reshape(4, -1)
    cell = sigmoid(f) * cell + sigmoid(i) * np.tanh(g)
    return cell, sigmoid(o) * np.tanh(cell)


class GeneratorOracle:
    """The pointer-generator's distribution for one source, given as extended ids."""

    def __init__(self, weights, source):
        self.weights, self.source = weights, list(source)
        self.size = len(weights["embedding/embeddings"])
        forward = self._read("forward_encoder", self.source)
        backward = self._read("backward_encoder", self.source[::-1])
        self.memory = np.hstack([forward[:, 1], backward[::-1, 1]])
        cell, hidden = np.hstack([forward[-1], backward[-1]])
        self.start = (
            np.maximum(linear(weights, "reduce_cell", cell), 0),
            np.maximum(linear(weights, "reduce_hidden", hidden), 0),
            np.zeros(self.memory.shape[1]),
        )

    def step(self, word, state):
        """The next word's probabilities by extended id, and the next state."""
        weights, (cell, hidden, context) = self.weights, state
        merged = linear(weights, "merge", np.concatenate([self._embed(word), context]))
        cell, hidden = lstm(weights, "decoder", merged, cell, hidden)
        query = linear(weights, "attention_query", np.concatenate([cell, hidden]))
        keys = linear(weights, "attention_key", self.memory)
        attention = softmax(linear(weights, "attention_energy", np.tanh(keys + query))[:, 0])
        context = attention @ self.memory
        q = sigmoid(linear(weights, "switch", np.concatenate([context, cell, hidden, merged])))
        readout = linear(weights, "readout", np.concatenate([hidden, context]))
        logits = linear(weights, "to_vocabulary", readout)
        logits[[PAD, START]] = -np.inf
        probabilities = np.concatenate([q * softmax(logits), np.zeros(len(self.source))])
        np.add.at(probabilities, self.source, (1 - q) * attention)
        return probabilities, (cell, hidden, context)

    def word_probabilities(self, target):
        found, state = [], self.start
        for previous, word in zip([START, *target], target, strict=False):
            probabilities, state = self.step(previous, state)
            found.append(probabilities[word])
        return np.array(found)

    def all_sentences(self, max_length):
        """Every sentence that can be written, with its probability."""
        found, pending = {}, [((), 1.0, self.start)]
        while pending:
            prefix, probability, state = pending.pop()
            if prefix[-1:] == (END,) or len(prefix) == max_length:
                found[prefix] = probability
                continue
            following, state = self.step(prefix[-1] if prefix else START, state)
            for word in np.flatnonzero(following).tolist():
                pending.append(((*prefix, word), probability * following[word], state))
        return found

    def _embed(self, word):
        return self.weights["embedding/embeddings"][word if word < self.size else UNKNOWN]

    def _read(self, name, words):
        state = np.zeros((2, len(self.weights[f"{name}/recurrent_kernel"])))
        return np.array([state := lstm(self.weights, name, self._embed(w), *state) for w in words])


def evaluator_logit(weights, position_scale, source, target):
    """Parikh et al.'s model with positional encodings, for one pair of id lists."""
    table = weights["word_vectors/embeddings"]
    size = table.shape[1]

    def feed_forward(name, x):
        for layer in (1, 2):
            x = np.maximum(linear(weights, f"{name}_{layer}", x), 0)
        return x

    def read(ids):
        angles = np.arange(len(ids) + 1)[:, None] / 10000 ** (np.arange(0, size, 2) / size)
        positions = np.dstack([np.sin(angles), np.cos(angles)]).reshape(-1, size)
        vectors = table[[-1, *ids]] + position_scale * positions / np.sqrt(size / 2)
        return linear(weights, "projection", vectors) * np.sqrt(size) / 2

    a, b = read(source), read(target)
    affinity = feed_forward("attend", a) @ feed_forward("attend", b).T
    first = feed_forward("compare", np.hstack([a, softmax(affinity) @ b])).sum(axis=0)
    second = feed_forward("compare", np.hstack([b, softmax(affinity.T) @ a])).sum(axis=0)
    return linear(weights, "decide", feed_forward("aggregate", np.hstack([first, second])))[0]
