"""The systems that are compared, each as changes to a setting's preset."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from rbm_tf.config.presets import load_config
from rbm_tf.config.settings import Config

COPY, POINTER, RBM_SL = "copy", "pointer", "rbm_sl"
PRETRAINED, PRETRAINED_RBM_SL = "pretrained", "pretrained_rbm_sl"


@dataclasses.dataclass(frozen=True)
class Row:
    label: str
    preset: str | None = None  # laid over the setting's
    changes: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    fine_tunes: bool = True  # whether it starts from the setting's pointer-generator


# At their papers' sizes, these would take four times as long as the pointer-generator.
_NARROW = {"generator": {"embedding_size": 256, "hidden_size": 256, "latent_size": 256}}

ROWS = {
    COPY: Row("Copy the input", fine_tunes=False),
    "attentive": Row("Seq2Seq", "attentive", fine_tunes=False),
    "residual_lstm": Row("Residual LSTM, narrowed", "residual_lstm", _NARROW, fine_tunes=False),
    "vae": Row("VAE-SVG-eq, narrowed", "vae", _NARROW, fine_tunes=False),
    POINTER: Row("Pointer-generator", fine_tunes=False),
    "rl_rouge": Row("RL-ROUGE", "rl_rouge"),
    RBM_SL: Row("RbM-SL"),
    "rbm_irl": Row("RbM-IRL", "rbm_irl"),
    "no_shaping": Row("RbM-SL, no shaping", changes={"reinforce.rollouts": 0}),
    "no_rescaling": Row("RbM-SL, no rescaling", changes={"reinforce.rescale": False}),
    "non_parallel": Row("RbM-SL, with non-parallel sentences"),
    "no_curriculum": Row("RbM-IRL, no curriculum", "rbm_irl", {"reinforce.irl.curriculum": False}),
    # Every rollout of a constant reward is worth the same, so none is drawn.
    "constant": Row(
        "Control: constant reward", changes={"reinforce": {"reward": "constant", "rollouts": 0}}
    ),
    "likelihood": Row("Control: more likelihood training"),
}
# With those that `pretrained.py` runs.
LABELS = {name: row.label for name, row in ROWS.items()} | {
    PRETRAINED: "BART-base",
    PRETRAINED_RBM_SL: "BART-base, RbM-SL by DeBERTa",
}
MAIN_ROWS = (COPY, POINTER, "rl_rouge", RBM_SL, "rbm_irl")


def default_rows(setting: str) -> list[str]:
    return list(ROWS if setting == "quora2" else MAIN_ROWS)


def row_config(setting: str, name: str, seed: int, sentences: str) -> Config:
    """`setting` is a preset or a file. Only the row `non_parallel` reads the file `sentences`."""
    row = ROWS[name]
    config = load_config({"extends": [setting, *filter(None, [row.preset])]}, row.changes)
    changes: dict[str, Any] = {"seed": seed}
    if name == "likelihood":
        # Everything that the two stages have in common: optimiser, batch, steps and validation.
        shared = config.reinforce.model_dump(include=set(type(config.pretrain).model_fields))
        changes |= {"stages": ["pretrain"], "pretrain": {**shared, "select_by": "last"}}
    elif row.fine_tunes:
        changes["stages"] = ["reinforce"]
    if name == "non_parallel":
        changes["reinforce.sentences"] = sentences
    return load_config(config.model_dump(), changes)
