"""Checks the options of a search or of sampling. Imports no TensorFlow."""

import math
import numbers

from rbm_tf.config import MAX_CANDIDATES
from rbm_tf.errors import RbmError, check_integer


def check_options(
    n: int, beam_size: int | None, sample: bool, temperature: float, top_k: int, seed: int
) -> None:
    """Refuses arguments of `Paraphraser.paraphrase` that are out of range or have no effect."""
    check_integer("n", n, 1, MAX_CANDIDATES)
    if sample:
        if beam_size is not None:
            raise RbmError("beam_size has no effect on sampling; leave one of them out")
        if not (isinstance(temperature, numbers.Real) and 0 < float(temperature) < math.inf):
            raise RbmError(f"temperature must be a number above 0, not {temperature!r}")
        check_integer("top_k", top_k, 0, 2**31 - 1)
        check_integer("seed", seed, 0, 2**63 - 1)
    elif (temperature, top_k) != (1.0, 0):
        raise RbmError("temperature and top_k have no effect on a search; set sample too")
    elif beam_size is not None:
        check_integer("beam_size", beam_size, 1, MAX_CANDIDATES)
