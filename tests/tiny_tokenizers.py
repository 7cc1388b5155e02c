"""Small tokenizer folders in Transformers' layout, for tiny random networks."""

import collections
import functools
import json
import re
import string

from rbm_tf.data.synthetic import synthetic_pairs

KINDS = ("bart", "t5", "deberta", "bert")
CHARACTERS = string.ascii_letters + string.digits + "!\"#$%&'()*+,-./:;<=>?@[]_"
T5_SENTINELS = 4


def write_tokenizer(folder, kind):
    """Writes the two files that Transformers 5 saves, and returns the number of ids."""
    writers = {"bart": _bart, "t5": _t5, "deberta": _deberta, "bert": _bert}
    tokens, special, description, settings = writers[kind]()
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    added = [{"id": tokens.index(t), "content": t, "special": True, **flags} for t in special]
    description = {"version": "1.0", "added_tokens": added, "normalizer": None, **description}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer.json").write_text(json.dumps(description))
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return len(tokens)


@functools.cache
def common_words():
    """The synthetic corpus's 100 commonest words, and then the others that open its sentences."""
    sentences = [re.findall("[A-Za-z]+", pair.source) for pair in synthetic_pairs(4000, seed=0)]
    inside = collections.Counter(word for words in sentences for word in words[1:])
    opening = collections.Counter(words[0] for words in sentences)
    commonest = [word for word, _ in inside.most_common(100)]
    return commonest, [word for word, count in opening.most_common() if count >= 10]


def _bart():
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    alphabet = [*map(chr, printable), *map(chr, range(0x100, 0x200 - len(printable)))]
    inside, opening = common_words()
    merges = []
    for word in [*(f"Ġ{word}" for word in inside), *opening]:
        # New merges rank last, so they finish this word and leave the earlier words whole.
        parts = list(word)
        for pair in merges:
            parts = _merged(parts, pair)
        while len(parts) > 1:
            merges.append(parts[:2])
            parts = _merged(parts, parts[:2])
    opening_special = ["<s>", "<pad>", "</s>", "<unk>"]
    tokens = list(dict.fromkeys([*opening_special, *alphabet, *map("".join, merges), "<mask>"]))
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    description = {
        "model": {"type": "BPE", "vocab": _ids(tokens), "merges": merges},
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
    }
    return tokens, [*opening_special, "<mask>"], description, {"tokenizer_class": "BartTokenizer"}


def _merged(parts, pair):
    result = []
    for part in parts:
        if result and [result[-1], part] == pair:
            result[-1] += part
        else:
            result.append(part)
    return result


def _t5():
    sentinels = [f"<extra_id_{i}>" for i in reversed(range(T5_SENTINELS))]
    settings = {"tokenizer_class": "T5Tokenizer", "extra_ids": T5_SENTINELS}
    return *_unigram(["<pad>", "</s>", "<unk>"], sentinels), settings


def _deberta():
    settings = {"tokenizer_class": "DebertaV2Tokenizer", "do_lower_case": False}
    return *_unigram(["[PAD]", "[CLS]", "[SEP]", "[UNK]"], ["[MASK]"]), settings


def _unigram(before, after):
    """`before` ends with the unknown token."""
    inside, opening = common_words()
    words = [f"▁{word}" for word in dict.fromkeys(inside + opening)]
    scores = {
        **dict.fromkeys(before, 0.0),
        **{word: -4 - rank / 64 for rank, word in enumerate(words)},
        **dict.fromkeys("▁" + CHARACTERS, -8.0),
        **dict.fromkeys(after, 0.0),
    }
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
    description = {
        "model": {"type": "Unigram", "unk_id": len(before) - 1, "vocab": list(scores.items())},
        "pre_tokenizer": metaspace,
        "decoder": metaspace,
    }
    return list(scores), before + after, description


def _bert():
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    inside, opening = common_words()
    endings = [f"##{character}" for character in string.ascii_lowercase + string.digits]
    texts = map(str.lower, [*CHARACTERS, *endings, *inside, *opening])
    tokens = [*special, *dict.fromkeys(texts)]
    description = {
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": _ids(tokens),
        },
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": None,
            "lowercase": True,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
    }
    return tokens, special, description, {"tokenizer_class": "BertTokenizer", "do_lower_case": True}


def _ids(tokens):
    return {token: i for i, token in enumerate(tokens)}
