import contextlib
import functools
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def hub_folder():
    """Gives a model's folder by its name on the Hugging Face hub, downloading it if need be."""
    hub = pytest.importorskip("huggingface_hub")

    @functools.cache
    def folder(name):
        try:
            path = hub.snapshot_download(name, allow_patterns=["*.json", "model.safetensors"])
        except OSError as error:
            pytest.skip(f"the hub does not serve {name}: {type(error).__name__}")
        # Only the test of older vocabularies needs these, and it says when they are absent.
        with contextlib.suppress(OSError):
            hub.snapshot_download(name, allow_patterns=["*.txt", "*.model"])
        return Path(path)

    return folder
