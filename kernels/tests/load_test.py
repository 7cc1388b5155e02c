"""Under Bazel: the library that Bazel built loads, and agrees with the reference."""

import os
from pathlib import Path

from rbm_tf.ops import library, self_check

if __name__ == "__main__":
    assert Path(library.__file__).is_relative_to(os.environ["TEST_SRCDIR"]), "an installed copy"
    self_check.check("native")
