"""Pretrained models in miniature: folders in Transformers' layout, with random weights."""

import json

import numpy as np
from safetensors.numpy import save_file

from tests.tiny_tokenizers import write_tokenizer

GENERATORS, EVALUATORS = ("bart", "t5", "flan"), ("bert", "roberta", "deberta")
SIZE, INNER, HEADS, POSITIONS = 8, 12, 2, 160
_TOKENIZERS = {"flan": "t5", "roberta": "bart"}
_ENTAILMENT = {"0": "contradiction", "1": "entailment", "2": "neutral"}


def write_base(folder, kind, layers=1, seed=0, **changes):
    """Returns the folder as a string. `changes` go into its config.json."""
    count = write_tokenizer(folder, _TOKENIZERS.get(kind, kind))
    describe = {"bart": _bart, "t5": _t5, "flan": _t5}.get(kind, _encoder)
    config, shapes = describe(kind, count, layers)
    rng = np.random.default_rng(seed)
    tensors = {name: rng.normal(0, 0.4, shape).astype(np.float32) for name, shape in shapes.items()}
    for name in tensors:
        if "norm" in name.lower() and name.endswith("weight"):
            tensors[name] += 1
    save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({**config, "vocab_size": count, **changes}))
    return str(folder)


def _linear(name, inputs=SIZE, units=SIZE):
    return {f"{name}.weight": (units, inputs), f"{name}.bias": (units,)}


def _norm(name):
    return {f"{name}.weight": (SIZE,), f"{name}.bias": (SIZE,)}


def _bart(_, count, layers):
    config = {"model_type": "bart", "d_model": SIZE, "max_position_embeddings": POSITIONS}
    shapes = {"shared.weight": (count, SIZE)}
    for side, kinds in (("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"])):
        config |= {f"{side}_layers": layers, f"{side}_ffn_dim": INNER}
        config[f"{side}_attention_heads"] = HEADS
        shapes[f"{side}.embed_positions.weight"] = POSITIONS + 2, SIZE
        shapes |= _norm(f"{side}.layernorm_embedding")
        for block in (f"{side}.layers.{index}" for index in range(layers)):
            shapes |= _linear(f"{block}.fc1", SIZE, INNER) | _linear(f"{block}.fc2", INNER, SIZE)
            shapes |= _norm(f"{block}.final_layer_norm")
            for kind in kinds:
                shapes |= _norm(f"{block}.{kind}_layer_norm")
                for name in ("q", "k", "v", "out"):
                    shapes |= _linear(f"{block}.{kind}.{name}_proj")
    return config, {f"model.{name}": shape for name, shape in shapes.items()}


def _t5(kind, count, layers):
    config = {"model_type": "t5", "d_model": SIZE, "d_ff": INNER, "d_kv": 3, "num_heads": HEADS}
    config["num_layers"] = layers
    shapes = {"shared.weight": (count, SIZE)}
    if kind == "flan":
        config |= {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
        shapes["lm_head.weight"] = count, SIZE
    for side, depth in (("encoder", 1), ("decoder", 2)):
        first = f"{side}.block.0.layer.0.SelfAttention"
        shapes[f"{first}.relative_attention_bias.weight"] = 32, HEADS
        shapes[f"{side}.final_layer_norm.weight"] = (SIZE,)
        for block in (f"{side}.block.{index}.layer" for index in range(layers)):
            shapes |= {f"{block}.{i}.layer_norm.weight": (SIZE,) for i in range(depth + 1)}
            for name in ["0.SelfAttention", "1.EncDecAttention"][:depth]:
                shapes |= {f"{block}.{name}.{x}.weight": (3 * HEADS, SIZE) for x in "qkv"}
                shapes[f"{block}.{name}.o.weight"] = SIZE, 3 * HEADS
            dense, firsts = f"{block}.{depth}.DenseReluDense", ["wi_0", "wi_1"]
            for name in firsts if kind == "flan" else ["wi"]:
                shapes[f"{dense}.{name}.weight"] = INNER, SIZE
            shapes[f"{dense}.wo.weight"] = SIZE, INNER
    return config, shapes


def _encoder(kind, count, layers):
    """BERT has no head, as a sentence encoder has none. The others are entailment models."""
    config = {"model_type": kind, "hidden_size": SIZE, "intermediate_size": INNER}
    config |= {"num_attention_heads": HEADS, "num_hidden_layers": layers}
    config["max_position_embeddings"] = POSITIONS
    shapes = {"embeddings.word_embeddings.weight": (count, SIZE)} | _norm("embeddings.LayerNorm")
    if kind == "deberta":
        config |= {"model_type": "deberta-v2", "relative_attention": True, "share_att_key": True}
        config |= {"position_biased_input": False, "norm_rel_ebd": "layer_norm"}
        config |= {"pos_att_type": ["p2c", "c2p"], "position_buckets": 16}
        shapes |= {"encoder.rel_embeddings.weight": (32, SIZE)} | _norm("encoder.LayerNorm")
    else:
        config["type_vocab_size"] = sides = 2 if kind == "bert" else 1
        shapes["embeddings.position_embeddings.weight"] = POSITIONS, SIZE
        shapes["embeddings.token_type_embeddings.weight"] = sides, SIZE
    for block in (f"encoder.layer.{index}" for index in range(layers)):
        for name in ("query", "key", "value"):
            shapes |= _linear(f"{block}.attention.self.{name}{'_proj' * (kind == 'deberta')}")
        shapes |= _linear(f"{block}.attention.output.dense")
        shapes |= _linear(f"{block}.intermediate.dense", SIZE, INNER)
        shapes |= _linear(f"{block}.output.dense", INNER, SIZE)
        shapes |= _norm(f"{block}.attention.output.LayerNorm") | _norm(f"{block}.output.LayerNorm")
    if kind == "bert":
        return config, shapes
    config |= {"architectures": [f"{kind}ForSequenceClassification"], "id2label": _ENTAILMENT}
    pooler, last = {"roberta": ("classifier.dense", "classifier.out_proj")}.get(
        kind, ("pooler.dense", "classifier")
    )
    body = {f"{kind}.{name}": shape for name, shape in shapes.items()}
    return config, body | _linear(pooler) | _linear(last, SIZE, 3)
