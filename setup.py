"""Lays out the wheel and builds the native kernels. The metadata is in pyproject.toml."""

import logging
import os
import sys
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

sys.path.append(str(Path(__file__).parent / "kernels"))
from op_library import ROOT, BuildError, build_library

# Where file names ignore case, Bazel's BUILD file stands in the way of the usual folder.
BUILD_FOLDER = ".build" if (ROOT / "build").is_file() else "build"


class BuildKernels(build_ext):
    """Builds the op library if it can. The package works without it, only more slowly."""

    def run(self) -> None:
        packages = ROOT if self.inplace or self.editable_mode else Path(self.build_lib)
        try:
            build_library(packages / "rbm_tf" / "ops", cache=ROOT / BUILD_FOLDER / "kernels")
        except BuildError as error:
            if "1" in (os.environ.get("RBM_REQUIRE_NATIVE"), os.environ.get("RBM_CUDA")):
                sys.exit(f"The native kernels did not build: {error}")
            logging.warning("Installing without the native kernels: %s", error)


setup(
    # The presets stand at the top of the checkout, and inside the package once installed.
    packages=[*find_packages(include=["rbm_tf", "rbm_tf.*"]), "rbm_tf.configs"],
    package_dir={"rbm_tf.configs": "configs"},
    package_data={
        "rbm_tf": ["py.typed", "bundled/*.*", "bundled/*/*.*", "best/*.*", "best/*/*.*"],
        "rbm_tf.configs": ["*.yaml"],
    },
    # Not a Python module: naming it makes setuptools run the build and tag the wheel's platform.
    ext_modules=[Extension("rbm_tf.ops._kernels", sources=[], optional=True)],
    cmdclass={"build_ext": BuildKernels},
    options={"build": {"build_base": BUILD_FOLDER}},
)
