"""Builds the tokenizer that a folder in Transformers' layout describes."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rbm_tf.text.subwords import files
from rbm_tf.text.subwords.byte_level import ByteLevelTokenizer
from rbm_tf.text.subwords.files import Json
from rbm_tf.text.subwords.tokenizer import Pieces, SubwordTokenizer
from rbm_tf.text.subwords.unigram import Normalization, UnigramTokenizer
from rbm_tf.text.subwords.wordpiece import CONTINUATION, WordPieceTokenizer

# Old folders leave these to the defaults of Transformers' classes, and name them nowhere.
_USUALLY_SPECIAL = re.compile(r"<(/?s|pad|unk|mask|extra_id_\d+)>|\[(PAD|UNK|CLS|SEP|MASK)\]")
_NORMAL_FORMS = ("NFC", "NFD", "NFKC", "NFKD")


def load_tokenizer(folder: Path) -> SubwordTokenizer:
    """The byte-level BPE, unigram or WordPiece tokenizer in `folder`.

    As in Transformers, `tokenizer.json` counts before the older vocabulary files, and the options
    in `tokenizer_config.json` count before both.
    """
    settings = files.read_settings(folder)
    path, description = files.read_description(folder, settings)
    with files.blaming(path):
        model = description["model"]
        builders = {"BPE": _byte_level, "Unigram": _unigram, "WordPiece": _wordpiece}
        if (kind := _kind(model)) not in builders:
            raise NotImplementedError(f"a {kind} model")
        if model.get("byte_fallback"):
            raise NotImplementedError("byte_fallback")
        added = files.read_added_tokens(folder, settings, description)
        return builders[kind](_pieces(model, added, settings), description, settings)


def _kind(model: Json) -> str:
    """The oldest `tokenizer.json` files leave the type to be told from the fields."""
    marks = {"merges": "BPE", "unk_id": "Unigram", "max_input_chars_per_word": "WordPiece"}
    return next((kind for field, kind in marks.items() if field in model), None) or model["type"]


def _pieces(model: Json, added: list[Json], settings: Json) -> Pieces:
    vocabulary = model["vocab"]
    if isinstance(vocabulary, dict):
        by_id = {i: token for token, i in vocabulary.items()}
    else:
        by_id = {i: token for i, (token, _) in enumerate(vocabulary)}
    new = {token["id"]: token["content"] for token in added if token["id"] not in by_id}
    by_id |= new
    if gaps := set(range(len(by_id))) - by_id.keys():
        raise ValueError(f"no token has the id {min(gaps)}")
    tokens = [by_id[i] for i in range(len(by_id))]
    named = {*_named_tokens(settings), *(t["content"] for t in added if t.get("special"))}
    special = {t: i for i, t in enumerate(tokens) if t in named or _USUALLY_SPECIAL.fullmatch(t)}
    if ordinary := [token for token in new.values() if token not in special]:
        raise NotImplementedError(f"an added token that is not special ({ordinary[0]!r})")
    for unknown in (_content(settings.get("unk_token")), "<unk>", "[UNK]"):
        if unknown in special:
            return Pieces(tokens, special, special[unknown])
    raise ValueError("it has no unknown token")


def _named_tokens(settings: Json) -> Iterator[Any]:
    """The special tokens that the settings name, alone (`pad_token`) or in a list or a mapping."""
    for key, value in settings.items():
        if key.endswith("_token"):
            yield _content(value)
        elif key in ("additional_special_tokens", "extra_special_tokens") and value:
            yield from map(_content, value.values() if isinstance(value, dict) else value)


def _content(token: Any) -> Any:
    return token["content"] if isinstance(token, dict) else token


def _steps(description: Json, stage: str, supported: tuple[str, ...]) -> dict[str, Json]:
    """The steps of the "normalizer" or the "pre_tokenizer" stage, by type."""
    whole = description.get(stage)
    steps = whole.get("normalizers", whole.get("pretokenizers", [whole])) if whole else []
    for step in steps:
        if step["type"] not in supported:
            raise NotImplementedError(f"the {stage} {step['type']}")
    return {step["type"]: step for step in steps}


def _option(settings: Json, name: str, default: bool) -> bool:
    return default if settings.get(name) is None else bool(settings[name])


def _byte_level(pieces: Pieces, description: Json, settings: Json) -> SubwordTokenizer:
    _steps(description, "normalizer", ())
    step = _steps(description, "pre_tokenizer", ("ByteLevel",)).get("ByteLevel")
    if not step or not step.get("use_regex", True):
        raise NotImplementedError("BPE without GPT-2's byte-level splitting")
    # A merge is a pair of tokens, or in older files the two with a space between.
    merges = ["".join(merge).replace(" ", "") for merge in description["model"]["merges"]]
    prefix_space = _option(settings, "add_prefix_space", step["add_prefix_space"])
    return ByteLevelTokenizer(pieces, merges, prefix_space)


def _unigram(pieces: Pieces, description: Json, settings: Json) -> SubwordTokenizer:
    supported = ("Lowercase", *_NORMAL_FORMS, "Precompiled", "Replace", "Strip")
    steps = _steps(description, "normalizer", supported)
    # Like Strip, a rule that only tidies spaces finds nothing to do.
    if steps.get("Replace", {}).get("content", " ") not in (" ", "▁"):
        raise NotImplementedError("a Replace normalizer that changes more than spaces")
    spacing = _steps(description, "pre_tokenizer", ("Metaspace", "WhitespaceSplit"))["Metaspace"]
    # Transformers gives the first word its space whatever the settings' add_prefix_space says.
    if not spacing.get("add_prefix_space", spacing.get("prepend_scheme") != "never"):
        raise NotImplementedError("a unigram model with no space before the first word")
    if settings.get("split_by_punct"):
        raise NotImplementedError("split_by_punct")
    lower_case = "Lowercase" in steps
    if not str(settings.get("tokenizer_class")).startswith("T5"):  # which has no such option
        lower_case = _option(settings, "do_lower_case", lower_case)
    character_map = steps.get("Precompiled", {}).get("precompiled_charsmap") or ""
    rules = Normalization(
        lower_case=lower_case,
        form=next((form for form in _NORMAL_FORMS if form in steps), None),
        character_map=base64.b64decode(character_map),
    )
    return UnigramTokenizer(pieces, [score for _, score in description["model"]["vocab"]], rules)


def _wordpiece(pieces: Pieces, description: Json, settings: Json) -> SubwordTokenizer:
    _steps(description, "pre_tokenizer", ("BertPreTokenizer",))
    step = _steps(description, "normalizer", ("BertNormalizer",))["BertNormalizer"]
    if description["model"].get("continuing_subword_prefix", CONTINUATION) != CONTINUATION:
        raise NotImplementedError(f"a continuing_subword_prefix other than {CONTINUATION}")
    lower_case = _option(settings, "do_lower_case", step.get("lowercase", True))
    strip_accents = _option(settings, "strip_accents", _option(step, "strip_accents", lower_case))
    ideographs = _option(settings, "tokenize_chinese_chars", step.get("handle_chinese_chars", True))
    return WordPieceTokenizer(pieces, lower_case, strip_accents, ideographs)
