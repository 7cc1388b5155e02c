import os

import pytest

from rbm_tf import RbmError
from rbm_tf.ops.backend import resolve


@pytest.fixture(params=["reference", "native"])
def backend(request):
    """Each implementation of the primitives; "xla" is the same code as "reference" here."""
    try:
        return resolve(request.param)
    except RbmError as error:
        if os.environ.get("RBM_REQUIRE_NATIVE") == "1":
            raise
        pytest.skip(str(error))
