"""Lays out the wheel. The metadata is in pyproject.toml."""

from setuptools import find_packages, setup

setup(
    # The presets stand at the top of the checkout, and inside the package once installed.
    packages=[*find_packages(include=["rbm_tf", "rbm_tf.*"]), "rbm_tf.configs"],
    package_dir={"rbm_tf.configs": "configs"},
    package_data={"rbm_tf": ["py.typed"], "rbm_tf.configs": ["*.yaml"]},
)
