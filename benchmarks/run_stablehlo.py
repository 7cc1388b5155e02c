"""Runs what `write_stablehlo.py` wrote on JAX's default device, checks it, and times it.

  python -m benchmarks.run_stablehlo runs/stablehlo

It needs only JAX. It exits with 1 if the answers are not the reference backend's.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.timing import median_seconds

# A draw that falls on a rounding boundary takes another word, and a Q value rests on some twenty
# draws from 5,000 words. The native backend agrees on 95%, and other random numbers on 1%.
MIN_AGREEMENT = 0.9


def main(folder: Path) -> int:
    # On a GPU, products would otherwise be rounded to TF32, and many more draws would differ.
    os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")
    import jax
    import jax.extend

    jax.config.update("jax_enable_x64", True)  # The random keys are uint64.
    stored = np.load(folder / "rollouts.npz")
    arguments = [jax.device_put(stored[name]) for name in sorted(stored) if "argument" in name]
    device, started = jax.devices()[0], time.perf_counter()
    program = jax.extend.backend.get_backend().compile_and_load(
        (folder / "rollouts.mlir").read_text(),
        [device],
        jax.extend.backend.get_compile_options(1, 1),
    )
    print(f"Compiled for {device.device_kind} in {time.perf_counter() - started:.1f} s")

    words, values = map(np.asarray, program.execute(arguments))
    same_sentences = (words == stored["words"]).all(axis=1).mean()
    same_values = np.isclose(values, stored["values"], atol=1e-3)[stored["words"] > 0].mean()
    print(f"As the reference: {same_sentences:.1%} of sentences, {same_values:.1%} of Q values")
    seconds = median_seconds(lambda _: jax.block_until_ready(program.execute(arguments)), range(3))
    print(f"{1000 * seconds:,.1f} ms for {len(words)} sentences")
    return int(min(same_sentences, same_values) < MIN_AGREEMENT)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
