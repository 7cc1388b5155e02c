import functools
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def hub_folder():
    """Gives a model's folder by its name on the Hugging Face hub, downloading it if need be."""
    hub = pytest.importorskip("huggingface_hub")

    @functools.cache
    def folder(name):
        patterns = ["*.json", "model.safetensors", "*.txt", "*.model"]
        try:
            return Path(hub.snapshot_download(name, allow_patterns=patterns))
        except OSError as error:
            pytest.skip(f"the hub does not serve {name}: {type(error).__name__}")

    return folder
