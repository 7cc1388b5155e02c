"""What Li et al. (2018) report and claim."""

from typing import NamedTuple

MEASURES = ("rouge1", "rouge2", "bleu2", "meteor")
SETTINGS = {"quora1": "Quora-I", "quora2": "Quora-II", "twitter": "Twitter"}

# Tables 2 and 3, in the order of MEASURES.
FIGURES: dict[str, dict[str, tuple[float | None, ...]]] = {
    "quora1": {
        "attentive": (58.77, 31.47, 36.55, 26.28),
        "residual_lstm": (59.21, 32.43, 37.38, 28.17),
        "vae": (None, None, None, 25.50),
        "pointer": (61.96, 36.07, 40.55, 30.21),
        "rl_rouge": (63.35, 37.33, 41.83, 30.96),
        "rbm_sl": (64.39, 38.11, 43.54, 32.84),
        "rbm_irl": (64.02, 37.72, 43.09, 31.97),
    },
    "quora2": {
        "attentive": (47.22, 20.72, 26.06, 20.35),
        "residual_lstm": (48.55, 22.48, 27.32, 22.37),
        "vae": (None, None, None, 22.20),
        "pointer": (51.98, 25.16, 30.01, 24.31),
        "rl_rouge": (54.50, 27.50, 32.54, 25.67),
        "rbm_sl": (57.34, 31.09, 35.81, 28.12),
        "rbm_irl": (56.86, 29.90, 34.79, 26.67),
    },
    "twitter": {
        "pointer": (38.31, 21.22, 40.37, 17.62),
        "rl_rouge": (40.16, 22.99, 42.73, 18.89),
        "rbm_sl": (41.87, 24.23, 44.67, 19.97),
        "rbm_irl": (42.15, 24.73, 45.74, 20.18),
    },
}


class Claim(NamedTuple):
    """That one row is ahead of another in all of the paper's measures."""

    better: str
    worse: str
    settings: tuple[str, ...] = tuple(SETTINGS)


_RBM = ("rbm_sl", "rbm_irl")
CLAIMS = [
    *(Claim("pointer", baseline) for baseline in ("attentive", "residual_lstm", "vae")),
    Claim("rl_rouge", "pointer"),
    *(Claim(rbm, baseline) for rbm in _RBM for baseline in ("pointer", "rl_rouge")),
    Claim("rbm_sl", "rbm_irl", ("quora1", "quora2")),
    Claim("rbm_irl", "rbm_sl", ("twitter",)),
    Claim("rbm_sl", "no_shaping"),
    Claim("rbm_sl", "no_rescaling"),
    Claim("no_rescaling", "rl_rouge"),
    Claim("rbm_irl", "no_curriculum"),
    Claim("non_parallel", "rbm_sl"),
    Claim("pretrained", "pointer"),
    Claim("pretrained_rbm_sl", "pretrained"),
    # The paper has no such controls, but its account of the gains implies these.
    *(Claim(rbm, control) for rbm in _RBM for control in ("constant", "likelihood")),
]
