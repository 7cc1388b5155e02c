"""Finding a base in a folder or on the Hugging Face Hub, and finding the same one again.

Only data is read: JSON, vocabularies and safetensors. No pickle is loaded and no code is run.
"""

import contextlib
import dataclasses
import json
import logging
import os
import re
import shlex
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import huggingface_hub
import safetensors
from huggingface_hub import errors as hub_errors
from huggingface_hub.utils import logging as hub_logging
from huggingface_hub.utils import validate_repo_id

from rbm_tf.errors import RbmError
from rbm_tf.models.pretrained.base import CONFIG, Base, Pin, checksum, is_plain_name

_logger = logging.getLogger(__name__)

_WEIGHTS = "model.safetensors"
_INDEX = "model.safetensors.index.json"
_PICKLES = ("pytorch_model.bin", "pytorch_model.bin.index.json")
_TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
_TOKENIZER = "tokenizer.json"
# It takes their place, so they are fetched only for a model that lacks it.
_OLDER_VOCABULARIES = ("vocab.json", "merges.txt", "vocab.txt", "spiece.model", "spm.model")
_LFS_POINTER = b"version https://git-lfs"
_LISTING_TIMEOUT_SECONDS = 10
_FORCE = "--force-download"


def fetch(name: str, revision: str | None, model_types: Collection[str]) -> Base:
    """The base in the folder `name`, or else the hub model of that name, downloaded if need be."""
    source = _folder_source(name, revision) or _hub_source(name, revision)
    if CONFIG not in source.names:
        raise RbmError(f"{name}: has no {CONFIG}; name a model in Transformers' layout")
    config = source.read_json(CONFIG)
    model_type = config.get("model_type")
    if not isinstance(model_type, str) or model_type not in model_types:
        raise RbmError(
            f"{name}: its model_type is {model_type!r}; supported here:"
            f" {', '.join(sorted(model_types))}"
        )
    if not source.names & {_WEIGHTS, _INDEX}:
        raise RbmError(f"{name}: has no {_WEIGHTS}; {_how_to_get_weights(source, config)}")
    checksums = {file: source.check(file) for file in source.files_to_read()}
    pin = Pin(name=source.name, revision=source.commit, checksums=checksums)
    return Base(pin, source.folder, config)


def reopen(pin: Pin, own_copy: Path) -> Base:
    """The pinned base: from `own_copy`, or else from where it was first found."""
    source = _pinned_source(pin, own_copy)
    remedy = f"put that one at {own_copy}"
    if source.commit:
        remedy = f"download it again: {_command(pin.name, pin.revision, pin.checksums)} {_FORCE}"
    elif pin.revision:
        remedy = f"delete this folder, and {pin.name} will be fetched again"

    def differs(file: str, how: str, remedy: str = remedy) -> RbmError:
        return RbmError(
            f"{source.folder}: not the base that the model was trained on: {file} {how}; {remedy}"
        )

    for file, pinned in pin.checksums.items():
        if file not in source.names:
            raise differs(file, "is missing")
        if checksum(source.folder / file) != pinned:
            raise differs(file, "has changed")
    for file in source.files_to_read():
        if file not in pin.checksums:
            raise differs(file, "was not part of it", "remove that file")
    return Base(pin, source.folder, source.read_json(CONFIG))


@dataclasses.dataclass(frozen=True)
class _Source:
    """A folder, or with `commit` a hub model's folder in the cache, filled as files are needed."""

    name: str
    commit: str | None
    folder: Path
    # Every file that the model has, whether or not it is downloaded.
    names: set[str]

    def files_to_read(self) -> list[str]:
        """The weights come last, so that a cache which holds them holds the tokenizer too."""
        vocabulary = (_TOKENIZER,) if _TOKENIZER in self.names else _OLDER_VOCABULARIES
        files = [CONFIG, *(f for f in (*vocabulary, *_TOKENIZER_SETTINGS) if f in self.names)]
        if _WEIGHTS in self.names or _INDEX not in self.names:
            return [*files, _WEIGHTS]
        weight_map = self.read_json(_INDEX).get("weight_map")
        shards = list(weight_map.values()) if isinstance(weight_map, dict) else []
        if not shards or not all(is_plain_name(s) and s.endswith(".safetensors") for s in shards):
            raise self._fault(_INDEX, "damaged: its weight_map must name .safetensors beside it")
        return [*files, _INDEX, *sorted(set(shards))]

    def read_json(self, file: str) -> dict[str, Any]:
        try:
            content = json.loads(self._path(file).read_bytes())
        except OSError as error:
            raise RbmError(f"{self.folder / file}: cannot read: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise self._fault(file, f"damaged: {error}") from None
        if not isinstance(content, dict):
            raise self._fault(file, "damaged: expected a JSON object")
        return content

    def check(self, file: str) -> str:
        """Returns the file's checksum, if it is whole as far as can be told."""
        path = self._path(file)
        found = checksum(path)
        if _checksum_on_the_hub(path) not in (None, found):
            raise self._fault(file, "damaged: its checksum is not the one that the hub gave")
        if not path.stat().st_size:
            raise self._fault(file, "damaged: it is empty")
        if file.endswith(".json"):
            self.read_json(file)
        elif file.endswith(".safetensors"):
            try:
                safetensors.safe_open(path, framework="numpy")
            except (OSError, safetensors.SafetensorError) as error:
                raise self._fault(file, f"damaged or cut short: {error}") from None
        return found

    def _path(self, file: str) -> Path:
        path = self.folder / file
        if file not in self.names:
            raise self._fault(file, "missing")
        if self.commit and not path.is_file():
            if file.endswith(".safetensors"):
                _logger.info(f"Downloading {file} of {self.name}")
            with _hub_calls(self.name, self.commit):
                huggingface_hub.hf_hub_download(self.name, file, revision=self.commit)
        with contextlib.suppress(OSError), path.open("rb") as stream:
            if stream.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise RbmError(f"{path}: only a git-LFS pointer; in that folder, run: git lfs pull")
        return path

    def _fault(self, file: str, cause: str) -> RbmError:
        remedy = "copy or download it again"
        if self.commit:
            remedy = f"download it again: {_command(self.name, self.commit, [file])} {_FORCE}"
        return RbmError(f"{self.folder / file}: {cause}; {remedy}")


def _folder_source(name: str, revision: str | None) -> _Source | None:
    """None if `name` is to be looked for on the hub."""
    # Unlike pathlib's, these two raise nothing for an unknown ~user or an overlong name.
    path = os.path.expanduser(name)  # noqa: PTH111
    if os.path.isdir(path):  # noqa: PTH112
        if revision is not None:
            raise RbmError(f"{name}: a folder has no revisions; leave out the revision {revision}")
        folder = Path(path).resolve()
        return _Source(str(folder), None, folder, _files_in(folder))
    if os.path.isfile(path):  # noqa: PTH113
        raise RbmError(f"{name}: is a file; name the folder that holds {CONFIG}")
    if name.startswith(("/", ".", "~")) or name.endswith("/") or name.count("/") > 1:
        raise RbmError(f"{name}: there is no such folder")
    return None


def _hub_source(name: str, revision: str | None) -> _Source:
    """Downloads only the config. Without the hub, the model is what the cache holds of it."""
    with _hub_calls(name, revision):
        validate_repo_id(name)
        try:
            info = huggingface_hub.model_info(
                name, revision=revision, timeout=_LISTING_TIMEOUT_SECONDS
            )
        except hub_errors.RevisionNotFoundError:
            raise
        except Exception:
            folder = _cached_folder(name, revision)
            if folder is None or not _files_in(folder) & {_WEIGHTS, _INDEX}:
                raise
            return _Source(name, folder.name, folder, _files_in(folder))
        names = {sibling.rfilename for sibling in info.siblings or []}
        if CONFIG not in names:
            raise RbmError(f"{name}: has no {CONFIG}; name a model in Transformers' layout")
        # By the revision as given, which is how the cache learns what commit that stands for.
        folder = Path(huggingface_hub.hf_hub_download(name, CONFIG, revision=revision)).parent
    return _Source(name, folder.name, folder, names)


def _pinned_source(pin: Pin, own_copy: Path) -> _Source:
    if own_copy.is_dir():
        return _Source(pin.name, None, own_copy, _files_in(own_copy))
    if pin.revision is None:
        if not os.path.isdir(pin.name):  # noqa: PTH112
            raise RbmError(
                f"{pin.name}: the base that the model was trained on is gone; put it back, or put"
                f" a copy of it at {own_copy}"
            )
        return _Source(pin.name, None, Path(pin.name), _files_in(Path(pin.name)))
    command = _command(pin.name, pin.revision, pin.checksums)
    advice = f"the model needs it, so run `{command} --local-dir base` and put base at {own_copy}"
    with _hub_calls(pin.name, pin.revision, advice):
        validate_repo_id(pin.name)
        folder = _cached_folder(pin.name, pin.revision)
        if folder is None or pin.checksums.keys() - _files_in(folder):
            _logger.info(f"Downloading {pin.name}")
            for file in (CONFIG, *pin.checksums):
                path = huggingface_hub.hf_hub_download(pin.name, file, revision=pin.revision)
            folder = Path(path).parent
    return _Source(pin.name, pin.revision, folder, _files_in(folder))


def _files_in(folder: Path) -> set[str]:
    try:
        return {path.name for path in folder.iterdir() if path.is_file()}
    except OSError as error:
        raise RbmError(f"{folder}: cannot read: {error.strerror}") from error


def _cached_folder(name: str, revision: str | None) -> Path | None:
    config = huggingface_hub.try_to_load_from_cache(name, CONFIG, revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def _checksum_on_the_hub(path: Path) -> str | None:
    """The cache links a large file to a blob that is named by its sha256."""
    if not path.is_symlink():
        return None
    # One step only: the blob may itself link to a store that is named by another kind of hash.
    blob = re.fullmatch(r"\.\./\.\./blobs/([0-9a-f]{64})", path.readlink().as_posix())
    return blob[1] if blob else None


@contextlib.contextmanager
def _hub_calls(name: str, revision: str | None, advice: str | None = None) -> Iterator[None]:
    """Turns a failure into one line, and keeps back the library's warnings but not its bars."""
    level = hub_logging.get_verbosity()
    if "HF_HUB_VERBOSITY" not in os.environ:
        hub_logging.set_verbosity(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except RbmError:
        raise
    except hub_errors.HFValidationError:
        raise RbmError(
            f"{name!r} is neither a folder nor a hub name, such as facebook/bart-base"
        ) from None
    # The transports raise their own exceptions, which share no base class.
    except Exception as error:
        advice = advice or (
            f"or, where it can be had, run `{_command(name, revision)} --local-dir base`,"
            " bring that folder here and name it instead"
        )
        raise RbmError(f"{name}: {_cause(error, revision)}; {advice}") from error
    finally:
        hub_logging.set_verbosity(level)


def _cause(error: BaseException, revision: str | None) -> str:
    if isinstance(error, hub_errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    match error:
        case hub_errors.OfflineModeIsEnabled():
            return "not in the cache, and HF_HUB_OFFLINE is set; unset it"
        case hub_errors.GatedRepoError():
            return "a gated model; accept its terms on the hub and run `hf auth login`"
        case hub_errors.RevisionNotFoundError():
            return f"the hub has no revision {revision} of it; check the revision"
        case hub_errors.RepositoryNotFoundError():
            return "no such folder or hub model; check the name, and if private, `hf auth login`"
        case hub_errors.HfHubHTTPError():
            return f"the hub answered with status {error.response.status_code}; check the name"
        case OSError(errno=int()) if not isinstance(error, ConnectionError | TimeoutError):
            cache = huggingface_hub.constants.HF_HUB_CACHE
            return f"cannot write in {cache}: {error.strerror}; make room or set HF_HUB_CACHE"
    detail = str(error).strip().partition("\n")[0] or type(error).__name__
    return f"not in the cache, and cannot be downloaded ({detail}); check the network"


def _command(name: str, revision: str | None, files: Collection[str] = ()) -> str:
    """The command that downloads these files, or all those that a base may need."""
    patterns = ("*.json", "*.txt", "*.model", "model*.safetensors")
    words = list(files) or [word for pattern in patterns for word in ("--include", pattern)]
    options = ["--revision", revision] if revision else []
    return shlex.join(["hf", "download", name, *words, *options])


def _how_to_get_weights(source: _Source, config: dict[str, Any]) -> str:
    if source.names.isdisjoint(_PICKLES):
        return "name a model that has its weights in that format"
    # The bare model would drop a classifier's head, or an output layer of its own.
    head = "ForSeq2SeqLM" if config.get("is_encoder_decoder") else ""
    if "ForSequenceClassification" in str(config.get("architectures")):
        head = "ForSequenceClassification"
    revision = f', revision="{source.commit}"' if source.commit else ""
    code = (
        f"import transformers as t; [c.from_pretrained({json.dumps(source.name)}{revision})"
        f'.save_pretrained("converted") for c in (t.AutoModel{head}, t.AutoTokenizer)]'
    )
    return (
        "its .bin weights are a pickle, which is not loaded. With torch and transformers"
        f" installed, run `python -c {shlex.quote(code)}` and name the folder converted instead"
    )
