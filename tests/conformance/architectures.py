"""Every architecture, as the settings that make a tiny one."""

from tests import tiny_bases

GENERATORS = ("pointer", "attentive", "residual_lstm", "vae", *tiny_bases.GENERATORS, "plugin")
EVALUATORS = ("decomposable", "contextual", *tiny_bases.EVALUATORS, "plugin")
PLUGIN = "tests.own_networks"
_CLASSES = {"generator": "Elman", "evaluator": "BagOfWords"}
_SIZES = {
    "generator": {"embedding_size": 8, "hidden_size": 8, "attention_size": 8, "latent_size": 2}
    | {"vocabulary_size": 120, "layers": 2, "max_source_length": 32, "max_target_length": 10},
    "evaluator": {"vector_size": 8, "hidden_size": 8, "max_length": 24},
}


def settings(part, name, folder, layers=1):
    """A section of a config. A pretrained network's base is written under `folder`."""
    if name == "plugin":
        named = {"architecture": f"{PLUGIN}:{_CLASSES[part]}", "options": {"size": 8}}
    elif name in (*tiny_bases.GENERATORS, *tiny_bases.EVALUATORS):
        named = {
            "pretrained": tiny_bases.write_base(folder / name, name, layers),
            "adapter_rank": 2,
        }
    else:
        named = {"architecture": name}
    return _SIZES[part] | named
