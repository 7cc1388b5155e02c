import json
from pathlib import Path

import keras
import pytest
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

from rbm_tf.errors import RbmError
from rbm_tf.text.subwords.loading import load_tokenizer
from rbm_tf.text.subwords.model_proto import parse_model
from tests.tiny_tokenizers import KINDS, write_tokenizer

SERVER_OPS = (Path(__file__).parents[1] / "inference/server_ops.txt").read_text().split()
TEXTS = ["How far is Oslo from Zanzibar?", "", "Don't pay 1,000 (or more)!", "a"]
SPECIAL = {
    "bart": {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "<mask>": -1},
    "t5": {"<pad>": 0, "</s>": 1, "<unk>": 2, **{f"<extra_id_{i}>": -1 - i for i in range(4)}},
    "deberta": {"[PAD]": 0, "[CLS]": 1, "[SEP]": 2, "[UNK]": 3, "[MASK]": -1},
    "bert": {"[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "[SEP]": 3, "[MASK]": 4},
}
OLD_FILES = {
    "bart": "vocab.json",
    "t5": "spiece.model",
    "deberta": "spm.model",
    "bert": "vocab.txt",
}
every_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def folder(kind, tmp_path):
    write_tokenizer(tmp_path / kind, kind)
    return tmp_path / kind


@pytest.fixture
def tokenizer(folder):
    return load_tokenizer(folder)


def encode(tokenizer, *texts):
    return tokenizer.encode(tf.constant(texts, tf.string)).to_list()


def decode(tokenizer, *rows):
    ids = tf.ragged.constant(rows, tf.int32, ragged_rank=1)
    return [text.decode() for text in tokenizer.decode(ids).numpy()]


def round_trip(tokenizer, *texts):
    return decode(tokenizer, *encode(tokenizer, *texts))


def update(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def make_old(folder, kind):
    """Replaces `tokenizer.json` with the files that came before it."""
    model = json.loads((folder / "tokenizer.json").read_text())["model"]
    (folder / "tokenizer.json").unlink()
    path = folder / OLD_FILES[kind]
    if kind == "bart":
        path.write_text(json.dumps(model["vocab"]))
        merges = "\n".join(["#version: 0.2", *map(" ".join, model["merges"]), ""])
        (folder / "merges.txt").write_text(merges, encoding="utf-8")
    elif kind == "bert":
        path.write_text("\n".join([*model["vocab"], ""]))
    else:
        proto = parse_model(b"")
        for piece, score in model["vocab"]:
            if SPECIAL[kind].get(piece, 0) >= 0:
                proto.pieces.add(piece=piece, score=score)
        proto.normalizer_spec.add_dummy_prefix = True
        path.write_bytes(proto.SerializeToString())


def refusal(folder):
    with pytest.raises(RbmError) as caught:
        load_tokenizer(folder)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("kind", ["bart", "t5", "deberta"])
def test_text_comes_back_unchanged(tokenizer):
    texts = [*TEXTS, "Is it ? do n't ."]
    assert round_trip(tokenizer, *texts) == texts


@every_kind
def test_a_common_word_is_one_piece(tokenizer):
    ids = tokenizer.encode(tf.constant(["What is the way to"]))
    assert ids.dtype == tf.int32
    assert ids.row_lengths().numpy().tolist() == [5]


@every_kind
def test_size_and_special_ids(kind, tmp_path):
    size = write_tokenizer(tmp_path, kind)
    tokenizer = load_tokenizer(tmp_path)
    expected = {token: i % size for token, i in SPECIAL[kind].items()}
    assert tokenizer.size == size
    assert {token: tokenizer.id_of(token) for token in expected} == expected
    assert tokenizer.special_ids == set(expected.values())
    assert tokenizer.unknown_id == expected.get("<unk>", expected.get("[UNK]"))
    with pytest.raises(RbmError, match="no special token <absent>"):
        tokenizer.id_of("<absent>")


@every_kind
def test_text_that_spells_a_special_token_is_text(kind, tokenizer):
    for token in SPECIAL[kind]:
        (ids,) = encode(tokenizer, f"{token} a{token}")
        assert tokenizer.special_ids.isdisjoint(ids)
        assert decode(tokenizer, ids)[0].replace(" ", "").lower() == f"{token}a{token}".lower()


@every_kind
def test_special_ids_and_ids_out_of_range_give_nothing(tokenizer):
    silent = [*tokenizer.special_ids, tokenizer.size, tokenizer.size + 99, -1]
    (ids,) = encode(tokenizer, "is the")
    assert decode(tokenizer, silent, [*silent, ids[0], *silent, *ids[1:]]) == ["", "is the"]


@every_kind
@pytest.mark.parametrize("count", [0, 1, 3])
def test_empty_texts_and_batches(tokenizer, count):
    assert encode(tokenizer, *[""] * count) == [[]] * count
    assert decode(tokenizer, *[[]] * count) == [""] * count


@pytest.mark.parametrize("kind", ["bart"])
def test_bytes_spell_any_character(tokenizer):
    assert round_trip(tokenizer, "ñ {中文} 😀 \xad¡") == ["ñ {中文} 😀 \xad¡"]
    (ids,) = encode(tokenizer, "añ")
    assert decode(tokenizer, ids[:-1]) == ["a\ufffd"]
    assert set("aZ{} ") <= tokenizer.characters
    assert tokenizer.characters.isdisjoint("ñ中😀")


@pytest.mark.parametrize("kind", ["t5", "deberta"])
def test_a_character_with_no_piece_is_unknown(tokenizer):
    assert all(ids[-1] == tokenizer.unknown_id for ids in encode(tokenizer, *"{}ñ中😀"))
    assert set("aZ9? ") <= tokenizer.characters
    assert tokenizer.characters.isdisjoint("{}ñ中😀▁")


@pytest.mark.parametrize("kind", ["t5"])
def test_tied_cuts_do_not_depend_on_the_words_before(folder):
    model = json.loads((folder / "tokenizer.json").read_text())["model"]
    model["vocab"][3:5] = [["~", -9.123457], ["~~", -10.765432]]
    update(folder / "tokenizer.json", model=model)
    rows = encode(load_tokenizer(folder), *("x" * n + "~~~" for n in range(20)))
    assert {tuple(ids[-2:]) for ids in rows} == {(3, 4)}


@pytest.mark.parametrize("kind", ["bert"])
def test_wordpiece_splits_as_bert_does(tokenizer):
    assert round_trip(tokenizer, "Héllo,wor\u200bld$5 a中b") == ["hello , world $ 5 a b"]
    longest, longer, broken = encode(tokenizer, "x" * 100, "x" * 101, "ab😀c")
    assert len(longest) == 100
    assert longer == broken == [tokenizer.unknown_id]


@pytest.mark.parametrize(
    ("kind", "settings", "text", "expected"),
    [
        ("bert", {"do_lower_case": False}, "is The é", "is"),
        ("bert", {"do_lower_case": False, "strip_accents": True}, "is The é", "is e"),
        ("bert", {"strip_accents": False}, "is The é", "is the"),
        ("deberta", {"do_lower_case": True}, "Is The", "is the"),
        ("t5", {"do_lower_case": True}, "Is The", "Is The"),
    ],
)
def test_case_and_accent_options(folder, settings, text, expected):
    update(folder / "tokenizer_config.json", **settings)
    assert round_trip(load_tokenizer(folder), text) == [expected]


@pytest.mark.parametrize("kind", ["bart"])
def test_add_prefix_space(folder, tokenizer):
    update(folder / "tokenizer_config.json", add_prefix_space=True)
    prefixed = load_tokenizer(folder)
    assert encode(prefixed, "the", "") == [encode(tokenizer, "a the")[0][1:], []]
    assert round_trip(prefixed, *TEXTS) == TEXTS


@every_kind
def test_a_folder_without_tokenizer_json(kind, folder, tokenizer):
    make_old(folder, kind)
    old = load_tokenizer(folder)
    assert (old.size, old.special_ids) == (tokenizer.size, tokenizer.special_ids)
    assert all(old.id_of(token) == tokenizer.id_of(token) for token in SPECIAL[kind])
    assert encode(old, *TEXTS, "ñ </s>") == encode(tokenizer, *TEXTS, "ñ </s>")


def test_a_folder_with_no_tokenizer(tmp_path):
    assert f"{tmp_path} has no tokenizer" in refusal(tmp_path)


@pytest.mark.parametrize("kind", ["bart"])
@pytest.mark.parametrize("name", ["tokenizer.json", "tokenizer_config.json", "added_tokens.json"])
@pytest.mark.parametrize("contents", [b"", b'{"model": {', b"[]", b"\xff\xfe\xfd"])
def test_damaged_json(folder, name, contents):
    (folder / name).write_bytes(contents)
    assert f"{name} is damaged" in refusal(folder)


@every_kind
@pytest.mark.parametrize("length", [0, 9])
def test_an_old_file_cut_short(kind, folder, length):
    make_old(folder, kind)
    path = folder / OLD_FILES[kind]
    path.write_bytes(path.read_bytes()[:length])
    assert f"{path} is damaged" in refusal(folder)


@pytest.mark.parametrize("kind", ["bart"])
def test_missing_or_damaged_merges(kind, folder):
    make_old(folder, kind)
    (folder / "merges.txt").write_text("not amerge\n")
    assert "merges.txt is damaged" in refusal(folder)
    (folder / "merges.txt").unlink()
    assert f"cannot read {folder / 'merges.txt'}" in refusal(folder)


@pytest.mark.parametrize(
    ("kind", "changes", "cause"),
    [
        ("bart", {"model": {"type": "WordLevel"}}, "a WordLevel model is not supported"),
        ("bart", {"model": {"type": "BPE"}}, "it lacks 'vocab'"),
        ("bart", {"model": {"type": "BPE", "byte_fallback": True}}, "byte_fallback is not"),
        ("bart", {"pre_tokenizer": None}, "BPE without GPT-2's byte-level splitting"),
        ("bert", {"normalizer": {"type": "NFKC"}}, "the normalizer NFKC is not supported"),
        ("t5", {"added_tokens": [{"id": 999, "content": "<s>"}]}, "no token has the id"),
        ("t5", {"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAAA"}}, "broken"),
        ("t5", {"pre_tokenizer": {"type": "Metaspace", "prepend_scheme": "never"}}, "no space"),
    ],
)
def test_a_description_that_cannot_be_followed(folder, changes, cause):
    update(folder / "tokenizer.json", **changes)
    message = refusal(folder)
    assert message.startswith(str(folder / "tokenizer.json"))
    assert cause in message


@pytest.mark.parametrize("kind", ["bert"])
def test_an_added_token_must_be_special(folder, tokenizer):
    (folder / "added_tokens.json").write_text(json.dumps({"<sep>": tokenizer.size}))
    assert "an added token that is not special ('<sep>')" in refusal(folder)
    update(folder / "tokenizer_config.json", additional_special_tokens=["<sep>"])
    assert load_tokenizer(folder).id_of("<sep>") == tokenizer.size


@every_kind
def test_inside_loops_and_branches_under_a_strategy(folder):
    strategy = tf.distribute.MirroredStrategy(["CPU:0"])
    with strategy.scope():
        tokenizer = load_tokenizer(folder)

    def again(texts):
        return tokenizer.decode(tokenizer.encode(texts))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def looped(texts):
        def step(i, texts):
            return i + 1, tf.cond(i > 0, lambda: again(texts), lambda: texts)

        assert "a" in tokenizer.characters
        return tf.while_loop(lambda i, _: i < 3, step, (0, texts))[1]

    texts = tf.constant(TEXTS)
    replicated = tf.function(lambda: strategy.run(again, (texts,)), autograph=False)
    assert list(looped(texts)) == list(replicated()) == list(again(texts))


def endpoint(tokenizer):
    def serve(texts):
        ids = tokenizer.encode(texts)
        return {"ids": ids.values, "splits": ids.row_splits, "texts": tokenizer.decode(ids)}

    return serve


def test_one_export_holds_every_kind(tmp_path):
    archive, expected = keras.export.ExportArchive(), {}
    for kind in KINDS:
        write_tokenizer(tmp_path / kind, kind)
        tokenizer = load_tokenizer(tmp_path / kind)
        expected[kind] = encode(tokenizer, *TEXTS), round_trip(tokenizer, *TEXTS)
        for resource in tokenizer.resources:
            archive.track(resource)
        archive.add_endpoint(kind, endpoint(tokenizer), [tf.TensorSpec([None], tf.string)])
    archive.write_out(str(tmp_path / "export"), verbose=False)

    loaded = tf.saved_model.load(str(tmp_path / "export"))
    for kind in KINDS:
        found = getattr(loaded, kind)(tf.constant(TEXTS))
        ids = tf.RaggedTensor.from_row_splits(found["ids"], found["splits"]).to_list()
        assert (ids, [text.decode() for text in found["texts"].numpy()]) == expected[kind]
        assert getattr(loaded, kind)(tf.constant([], tf.string))["texts"].shape == [0]

    saved = saved_model_pb2.SavedModel.FromString((tmp_path / "export/saved_model.pb").read_bytes())
    used = {op.name for op in saved.meta_graphs[0].meta_info_def.stripped_op_list.op}
    assert "SentencepieceTokenizeOp" in used
    assert used - set(SERVER_OPS) == set()
