"""Turns a preset's name, a YAML file or a mapping, plus overrides, into a checked `Config`."""

import difflib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pydantic
import yaml

from rbm_tf.config.settings import PARTS, PRETRAINED, Config
from rbm_tf.config.yaml_limits import LimitedLoader, faults_named
from rbm_tf.errors import RbmError

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]
# What to make of a file that is neither UTF-8 nor UTF-16.
Decode = Callable[[bytes], str | bytes]
_Layer = tuple[Path | None, dict[str, Any]]

# YAML would read "paraphrase: " as a mapping, and some commit hashes as numbers.
_VERBATIM = (".prefix", ".revision")
_OF_ONE_NETWORK = ("pretrained", "revision", "prefix", "degrees", "options")
_ANCHOR_WEIGHT = 0.05
_MOST_SHOWN = 200
MAX_EXTENDS = 200


def preset_files() -> dict[str, Path]:
    """The shipped presets by name: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_config(
    source: ConfigSource, overrides: Mapping[str, Any] | None = None, decode: Decode = bytes
) -> Config:
    """Resolves `extends`, applies overrides such as `{"pretrain.steps": 10}`, and checks all.

    In a list of sources such as "quora2,rbm_irl", each overrides those before it.
    """
    if not isinstance(source, str | os.PathLike | Mapping):
        raise RbmError(f"config must be a preset's name, a YAML file or a mapping, not {source!r}")
    if not isinstance(overrides, Mapping | None):
        raise RbmError(f"overrides must map settings to values, as in {{'seed': 2}}: {overrides!r}")
    settings: dict[str, Any] = {}
    for _, layer in _layers(source, decode):
        settings = _apply(settings, layer)
    changes: dict[str, Any] = {}
    for dotted_key, value in (overrides or {}).items():
        for key in reversed(dotted_key.split(".")):
            value = {key: value}
        changes = _merge(changes, value)
    try:
        return Config.model_validate(_apply(settings, changes))
    except pydantic.ValidationError as error:
        name = "config" if isinstance(source, Mapping) else f"config {os.fspath(source)}"
        raise RbmError(f"{name}: {'; '.join(map(_explain, error.errors()))}") from None


def own_settings(
    source: ConfigSource | None, overrides: Mapping[str, Any] | None, decode: Decode
) -> set[str]:
    """The dotted keys that the user sets, less what presets do and what a file leaves as it was."""
    presets, defaults = (
        set(map(Path.resolve, preset_files().values())),
        flatten(Config().model_dump()),
    )
    layers = [flatten(x) for path, x in _layers(source or {}, decode) if path not in presets]
    changed = {
        key for layer in layers for key, value in layer.items() if value != defaults.get(key)
    }
    return changed | flatten(overrides or {}).keys()


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Reads `key=value` strings, each value as YAML."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise RbmError(f"--set={assignment}: expected key=value, as in pretrain.epochs=3")
        key = key.strip()
        is_verbatim = key.endswith(_VERBATIM) and not re.fullmatch(r"""null|".*"|'.*'""", value)
        overrides[key] = value if is_verbatim else _parse_yaml(value, f"--set={assignment}")
    return overrides


def to_yaml(config: Config) -> str:
    """Every setting, defaults included, in a form that `load_config` reads back."""
    return yaml.safe_dump(config.model_dump(mode="json"), sort_keys=False, allow_unicode=True)


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flat.update(flatten(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _layers(source: ConfigSource, decode: Decode) -> list[_Layer]:
    """What `source` extends, then its own settings, in the order that they apply."""
    # A file that is extended twice at each of many levels would otherwise be read 2^levels times.
    known: dict[Path | None, list[_Layer]] = {}

    def resolve(source: ConfigSource, folder: Path, visited: tuple[Path, ...]) -> list[_Layer]:
        path = None
        if isinstance(source, Mapping):
            settings = dict(source)
        elif isinstance(source, str) and "," in source and not _is_file(folder / source):
            settings = {"extends": [name.strip() for name in source.split(",")]}
        else:
            path = _find(source, folder).resolve()
            if path in visited:
                raise RbmError(f"{path}: `extends` leads back to this file")
            if len(visited) == MAX_EXTENDS:
                raise RbmError(f"{path}: `extends` goes more than {MAX_EXTENDS} files deep")
            if path in known:
                return known[path]
            settings, folder, visited = _read(path, decode), path.parent, (*visited, path)
        parents = settings.pop("extends", None) or []
        layers: list[_Layer] = []
        for parent in parents if isinstance(parents, list) else [parents]:
            *inherited, own = resolve(str(parent), folder, visited)
            # Applied again, a shared ancestor would undo what the earlier parents changed in it.
            layers += [*(layer for layer in inherited if layer not in layers), own]
        known[path] = [*layers, (path, settings)]
        return known[path]

    return resolve(source, Path(), ())


def _find(source: str | os.PathLike[str], folder: Path) -> Path:
    presets = preset_files()
    if isinstance(source, str) and source in presets:
        return presets[source]
    if _is_file(folder / source):
        return folder / source
    raise RbmError(f"config {os.fspath(source)}: no such file or preset ({', '.join(presets)})")


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (it never raises, however long the name)


def _read(path: Path, decode: Decode) -> dict[str, Any]:
    try:
        settings = _parse_yaml(_legible(path.read_bytes(), decode), str(path))
    except OSError as error:
        raise RbmError(f"{path}: cannot read: {error.strerror}") from error
    if not isinstance(settings, dict | None):
        raise RbmError(f"{path}: expected `key: value` settings")
    return settings or {}


def _legible(content: bytes, decode: Decode) -> str | bytes:
    try:
        yaml.reader.Reader(content)
    except yaml.reader.ReaderError:
        return decode(content)
    return content


def _parse_yaml(text: str | bytes, origin: str) -> Any:
    with faults_named(origin):
        return yaml.load(text, LimitedLoader)


def _apply(settings: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    """`layer` over `settings`, with what its choices imply where it does not say otherwise."""
    implied = dict(settings)
    for part in PARTS:
        before, named = _section(settings, part), _section(layer, part)
        key = "pretrained" if named.get("pretrained") else "architecture"
        if named.get(key, PRETRAINED) in (PRETRAINED, before.get(key)):
            continue
        # Another network takes the place of the last, and of all that went with it.
        implied[part] = {name: x for name, x in before.items() if name not in _OF_ONE_NETWORK}
        if key == "pretrained":
            implied[part]["architecture"] = PRETRAINED
    reinforce = _section(settings, "reinforce")
    # Rewards that are not ranked are easier to exploit.
    if _section(layer, "reinforce").get("advantage") == "leave_one_out":
        weight = reinforce.get("anchor_weight") or _ANCHOR_WEIGHT
        implied["reinforce"] = {**reinforce, "anchor_weight": weight}
    return _merge(implied, layer)


def _section(settings: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    """Anything but a mapping is left for the check of the whole to report."""
    return section if isinstance(section := settings.get(name), Mapping) else {}


def _merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merge(merged[key], value) if both_sections else value
    return merged


def _explain(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        defaults = Config().model_dump()
        close = difflib.get_close_matches(key, [*defaults, *flatten(defaults)], n=1)
        return f"unknown setting {key}" + (f" (did you mean {close[0]}?)" if close else "")
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    shown = repr(problem["input"])
    return f"{key}={shown[:_MOST_SHOWN]}{'...' * (len(shown) > _MOST_SHOWN)}: {problem['msg']}"
