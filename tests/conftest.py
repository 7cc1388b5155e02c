import importlib.util
import os
import shutil
import signal

import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Only the tests of the cache have one, and theirs is their own.
os.environ["RBM_CACHE_DIR"] = ""


def pytest_make_parametrize_id(val, argname):
    """Workers must collect the same names, and gzip or zip bytes hold the time they were made."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(params=["reference", "xla", "native"])
def backend(request):
    """Each backend in turn. Without the native library, that one skips unless it is required."""
    from rbm_tf import RbmError
    from rbm_tf.ops.backend_choice import resolve

    try:
        return resolve(request.param)
    except RbmError as error:
        if os.environ.get("RBM_REQUIRE_NATIVE") == "1":
            raise
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def ctrl_c_interrupts():
    """A shell starts its background jobs with SIGINT ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A directory with every stage trained, and what `train` returned. Do not change it."""
    import rbm_tf
    from tests.tiny import QUICK_RUN

    directory = tmp_path_factory.mktemp("trained") / "model"
    return directory, rbm_tf.train(QUICK_RUN, model_dir=directory)


@pytest.fixture
def model_dir(trained):
    return trained[0]


@pytest.fixture
def paraphraser(trained):
    return trained[1]


@pytest.fixture(scope="session")
def exact(trained):
    """The same in float32, as an export is."""
    from rbm_tf import Paraphraser

    return Paraphraser.load(trained[0], precision="float32")


@pytest.fixture
def model_copy(model_dir, tmp_path):
    """The trained directory, to change or damage."""
    return shutil.copytree(model_dir, tmp_path / "copy")


@pytest.fixture
def rbm(capsys):
    """Runs a command in this process, and returns its status, stdout and stderr."""
    from rbm_tf.cli.main import run

    def command(*words):
        capsys.readouterr()
        status = run([str(word) for word in words])
        return status, *capsys.readouterr()

    return command


@pytest.fixture(scope="session")
def meteor():
    from rbm_tf.evaluation.metrics.meteor import Meteor

    if not importlib.util.find_spec("pycocoevalcap") or not shutil.which("java"):
        pytest.skip("needs the meteor extra and Java")
    with Meteor() as scorer:
        yield scorer
