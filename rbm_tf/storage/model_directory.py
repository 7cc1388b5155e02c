"""The files of a model directory, which docs/model-directory.md lists. Imports no TensorFlow."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import filelock
import numpy as np
import pydantic

from rbm_tf.config.presets import load_config, to_yaml
from rbm_tf.config.settings import PRETRAINED, Config, Part
from rbm_tf.errors import RbmError
from rbm_tf.files import PARTIAL, write_text
from rbm_tf.models.pretrained.base import CONFIG, Base, Pin
from rbm_tf.storage.arrays import load_arrays, save_arrays
from rbm_tf.storage.manifest import FORMAT, Manifest

BUNDLED = Path(__file__).parents[1] / "bundled"
SHIPPED = {"bundled": BUNDLED, "best": BUNDLED.with_name("best")}

Record = TypeVar("Record", bound=pydantic.BaseModel)


def is_shipped(name: str | os.PathLike[str]) -> bool:
    """Whether it names a model in the package. A directory of that name wins."""
    return isinstance(name, str) and name in SHIPPED and not Path(name).is_dir()


class ModelDirectory:
    """Paths, and the small files. `storage/model.py` reads and writes the networks."""

    def __init__(self, path: str | os.PathLike[str]):
        self.path = Path(path)
        self.data = self.path / "data"
        self._manifest = self.path / "model.json"
        self._config = self.path / "config.yaml"
        self._seen = self.path / "generator" / "seen.npz"

    @classmethod
    def named(cls, name: str | os.PathLike[str]) -> "ModelDirectory":
        """A path, or the name of a shipped model."""
        return cls(SHIPPED[str(name)] if is_shipped(name) else name)

    def exists(self) -> bool:
        return self._manifest.is_file()

    def has_begun(self) -> bool:
        """Whether any stage has saved anything here, or there is a model that needed none."""
        if not self.exists():
            return False
        manifest = self.read_manifest()
        if manifest.stages or PRETRAINED in manifest.parts.values():
            return True
        return bool(manifest.parts) and not self.read_config().stages

    def weights(self, part: Part, name: str) -> Path:
        return self.path / part / f"{name}.npz"

    def model_files(self, stage: str | None = None) -> list[Path]:
        """Those that decide the model's answers, with its config. A pin stands for its base."""
        files = [self._spellings()]
        for part, name in self.read_manifest(stage).parts.items():
            files += [self.weights(part, name), self._words(part), self._pin(part)]
        return [path for path in files if path.exists()]

    def checkpoints(self, stage: str) -> Path:
        return self.path / "checkpoints" / stage

    def tensorboard(self, stage: str) -> Path:
        return self.path / "tensorboard" / stage

    def read_manifest(self, stage: str | None = None) -> Manifest:
        """With `stage`, the generator that counts is the one which that stage left."""
        manifest = self._parse_manifest()
        if stage is None:
            return manifest
        names = PRETRAINED, *manifest.stages
        stages = [name for name in names if self.weights("generator", name).exists()]
        if stage not in stages:
            raise RbmError(
                f"{self.path}: no generator from the stage {stage}"
                f" (it has: {', '.join(stages) or 'none'})"
            )
        return manifest.model_copy(update={"generator": stage})

    def _parse_manifest(self) -> Manifest:
        if not self.exists():
            cause = "it has no model.json" if self.path.exists() else "it does not exist"
            if str(self.path) in SHIPPED and self.path.is_dir():
                cause += ", and it hides the shipped model of that name"
            if (self.path / CONFIG).is_file():
                cause += (
                    "; to use a Transformers model, first run rbm train --config=transformer"
                    f" --set=generator.pretrained={self.path} --set='stages=[]' --model_dir=NEW"
                )
            raise RbmError(f"{self.path}: not a model directory: {cause}")
        content = _read_json(self._manifest, dict)
        version = content.get("format")
        if not isinstance(version, int):
            raise RbmError(f"{self.path}: not a model directory: its model.json is not rbm_tf's")
        if version > FORMAT:
            raise RbmError(
                f"{self.path}: model format {version} is newer than this rbm_tf reads ({FORMAT});"
                " upgrade rbm_tf"
            )
        return _validated(Manifest, content, self._manifest)

    def write_manifest(self, manifest: Manifest) -> None:
        # Whatever it was begun as, training has given it today's settings.
        current = manifest.model_copy(update={"format": FORMAT})
        write_text(self._manifest, current.model_dump_json(indent=2) + "\n")

    def read_config(self) -> Config:
        return load_config(self._config)

    def write_config(self, config: Config) -> None:
        write_text(self._config, to_yaml(config))

    def read_words(self, part: Part) -> list[str]:
        """The part's ordinary words, in the order of their ids."""
        words = _read_json(self._words(part), list)
        if not all(isinstance(word, str) for word in words) or len(set(words)) < len(words):
            raise RbmError(f"{self._words(part)}: damaged: expected distinct strings")
        return words

    def write_words(self, part: Part, words: list[str]) -> None:
        _write_json(self._words(part), words)

    def read_spellings(self) -> dict[str, str]:
        """The generator's words, each with the way it is written in mid-sentence."""
        special = _read_json(self._spellings(), dict)
        if not all(isinstance(spelling, str) for spelling in special.values()):
            raise RbmError(f"{self._spellings()}: damaged: expected strings")
        return {word: special.get(word, word) for word in self.read_words("generator")}

    def write_spellings(self, spellings: dict[str, str]) -> None:
        self.write_words("generator", list(spellings))
        _write_json(self._spellings(), {w: typed for w, typed in spellings.items() if w != typed})

    def own_base(self, part: Part) -> Path:
        """Where a directory that stands alone has its copy of that network's base."""
        return self.path / part / "base"

    def open_base(self, part: Part) -> Base:
        """The pretrained model that the part was trained on, fetched if need be, and checked."""
        # Imported here so that a model with no base does not wait for the hub's client.
        from rbm_tf.models.pretrained.fetching import reopen

        path = self._pin(part)
        return reopen(_validated(Pin, _read_json(path, dict), path), self.own_base(part))

    def write_pin(self, part: Part, pin: Pin) -> None:
        write_text(self._pin(part), pin.model_dump_json(indent=2) + "\n")

    def read_seen(self) -> np.ndarray | None:
        """The fingerprints of the generator's training sentences, if they were kept."""
        return load_arrays(self._seen)["fingerprints"] if self._seen.exists() else None

    def add_seen(self, fingerprints: np.ndarray) -> None:
        known = self.read_seen()
        joined = np.union1d(fingerprints if known is None else known, fingerprints)
        save_arrays(self._seen, {"fingerprints": joined})

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Claims the directory for one trainer. The system frees the lock if that one dies."""
        lock = filelock.FileLock(self.path / ".lock", timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if self.exists():
                self.read_manifest()
            elif any(not p.name.startswith(".") for p in self.path.iterdir()):
                raise RbmError(
                    f"{self.path}: holds other files and no model; give a new or empty directory"
                )
            lock.acquire()
            for folder in ("", "data/", "generator/", "evaluator/", "checkpoints/*/"):
                for left_by_a_kill in self.path.glob(f"{folder}.*{PARTIAL}"):
                    left_by_a_kill.unlink()
        except filelock.Timeout:
            raise RbmError(
                f"{self.path}: another process is training here; wait, or choose another directory"
            ) from None
        except OSError as error:
            raise RbmError(f"{self.path}: cannot train here: {error.strerror}") from error
        try:
            yield
        finally:
            lock.release()

    def _pin(self, part: Part) -> Path:
        return self.path / part / "base.json"

    def _words(self, part: Part) -> Path:
        return self.path / part / "vocabulary.json"

    def _spellings(self) -> Path:
        return self.path / "generator" / "spellings.json"


def _read_json(path: Path, kind: type) -> Any:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise RbmError(f"{path}: cannot read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise RbmError(f"{path}: damaged: {error}") from None
    if not isinstance(content, kind):
        raise RbmError(f"{path}: damaged: expected a JSON {kind.__name__}")
    return content


def _validated(kind: type[Record], content: object, path: Path) -> Record:
    try:
        return kind.model_validate(content)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise RbmError(f"{path}: damaged: {key}: {problem['msg']}") from None


def _write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, ensure_ascii=False, indent=0) + "\n")
