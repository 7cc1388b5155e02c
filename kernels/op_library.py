"""Compiles the op library against the TensorFlow that this Python imports. setup.py calls it."""

import hashlib
import importlib.metadata
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CPU_SOURCES = ("cpu/*.cc", "ops/*.cc", "tf/definitions.cc", "tf/cpu_*.cc")
CUDA_SOURCES = ("cuda/*.cu", "tf/gpu_*.cc")

_logger = logging.getLogger(__name__)


class BuildError(Exception):
    """The library cannot be built on this machine."""


def build_library(destination: Path, cache: Path) -> None:
    """Writes `_kernels-tfVERSION.so` into `destination`, keeping object files in `cache`.

    RBM_CUDA=1 demands the CUDA kernels and RBM_CUDA=0 leaves them out. Otherwise they are tried
    when TensorFlow is a CUDA build, and there is an nvcc of the same major version.
    """
    toolchain = Toolchain(cache)
    inputs = toolchain.compile_all(CPU_SOURCES)
    wanted = os.environ.get("RBM_CUDA")
    if wanted == "1" or (wanted != "0" and toolchain.nvcc and toolchain.tensorflow_has_cuda):
        try:
            if mismatch := toolchain.cuda_mismatch():
                if wanted != "1":
                    raise BuildError(f"{mismatch}; name that toolkit as CUDA_HOME")
                _logger.warning("Building as RBM_CUDA=1 demands, though %s", mismatch)
            toolchain.link([*inputs, *toolchain.cuda_inputs()], destination)
            return
        except BuildError as error:
            if wanted == "1":
                raise
            _logger.warning("Building the native kernels for the CPU only: %s", error)
    toolchain.link(inputs, destination)


class Toolchain:
    """The compilers, and the flags that TensorFlow asks of a custom op."""

    def __init__(self, cache: Path):
        self.cxx = shlex.split(os.environ.get("CXX") or "c++")
        if shutil.which(self.cxx[0]) is None:
            raise BuildError(f"there is no C++ compiler named {self.cxx[0]}")
        try:
            import tensorflow as tf
        except ImportError as error:
            raise BuildError(f"TensorFlow does not import: {error}") from error
        self.cache = cache.resolve()
        self.version = tf.__version__
        self.tensorflow_has_cuda = tf.test.is_built_with_cuda()
        self.compile_flags = tf.sysconfig.get_compile_flags()
        self.link_flags = tf.sysconfig.get_link_flags()
        self.cuda_major = _cuda_of_tensorflow()
        self.nvcc = _find_nvcc(self.cuda_major)

    def cuda_mismatch(self) -> str | None:
        if self.nvcc and self.cuda_major and (found := _major(self.nvcc)) != self.cuda_major:
            return f"{self.nvcc} is of CUDA {found}, and TensorFlow uses CUDA {self.cuda_major}"
        return None

    def compile_all(self, patterns: tuple[str, ...]) -> list[str]:
        """The object file of each source under kernels/ that matches."""
        sources = (path for pattern in patterns for path in sorted(ROOT.glob(f"kernels/{pattern}")))
        return [str(self._compile(source)) for source in sources]

    def cuda_inputs(self) -> list[str]:
        """What the GPU kernels add to the link."""
        if self.nvcc is None:
            raise BuildError("nvcc is neither under CUDA_HOME nor on the PATH")
        if not self.tensorflow_has_cuda:
            raise BuildError("this TensorFlow was built without CUDA")
        toolkit = Path(self.nvcc).resolve().parent.parent
        # A private, static runtime, so that the library also loads where there is no CUDA.
        # By its path, since a conda toolkit's folder also holds a C++ library of its own.
        archive = next(toolkit.glob("lib*/libcudart_static.a"), "-lcudart_static")
        runtime = [str(archive), "-ldl", "-lrt"]
        return [*self.compile_all(CUDA_SOURCES), *runtime, "-Wl,--exclude-libs,libcudart_static.a"]

    def link(self, inputs: list[str], destination: Path) -> None:
        """Replaces any library in `destination` by renaming, as a process may have it loaded."""
        destination.mkdir(parents=True, exist_ok=True)
        library = destination.resolve() / f"_kernels-tf{self.version}.so"
        _make(library, [*self.cxx, "-shared", *inputs, *self.link_flags])
        for other in set(library.parent.glob("_kernels-tf*.so")) - {library}:
            other.unlink()

    def _compile(self, source: Path) -> Path:
        command = [*self._compiler(source), "-std=c++17", "-I.", "-DNDEBUG", "-c"]
        # pip installs TensorFlow in a new place for each build, so its version stands for its path.
        identity = [self.version, *(flag for flag in command if not flag.startswith("-isystem"))]
        identity += [path.read_text("utf-8") for path in sorted(_with_includes(source))]
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        output = self.cache / f"{source.parent.name}-{source.stem}-{digest}.o"
        if not output.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            _make(output, [*command, str(source.relative_to(ROOT))])
        return output

    def _compiler(self, source: Path) -> list[str]:
        if source.suffix == ".cu":
            targets = shlex.split(os.environ.get("RBM_NVCC_FLAGS", "-arch=all-major"))
            return [str(self.nvcc), "-O3", *targets, "-Xcompiler=-fPIC,-fvisibility=hidden"]
        if source.parent.name == "tf":
            flags = [re.sub("^-I", "-isystem", flag) for flag in self.compile_flags]
            return [*self.cxx, "-O2", "-fPIC", *flags]
        return [*self.cxx, "-O3", "-fPIC", "-fvisibility=hidden", "-ffp-contract=fast"]


def _cuda_of_tensorflow() -> str:
    """The major version, or "". Its build info does not say, but its extra `and-cuda` does."""
    try:
        needs = " ".join(importlib.metadata.requires("tensorflow") or [])
    except importlib.metadata.PackageNotFoundError:
        return ""
    runtime = re.search(r"nvidia-cuda-runtime(?:-cu|\S*?>=)(\d+)", needs)
    return runtime[1] if runtime else ""


def _find_nvcc(major: str) -> str | None:
    """The one in CUDA_HOME; or of those in the usual places, the first of that major version."""
    if (home := os.environ.get("CUDA_HOME")) and (named := shutil.which(Path(home, "bin", "nvcc"))):
        return named
    toolkits = [] if home else sorted(Path("/usr/local").glob("cuda*"))
    found = filter(None, map(shutil.which, [*(f"{x}/bin/nvcc" for x in toolkits), "nvcc"]))
    return min(found, key=lambda nvcc: _major(nvcc) != major, default=None)


def _major(nvcc: str) -> str:
    printed = subprocess.run([nvcc, "--version"], capture_output=True, text=True).stdout
    release = re.search(r"release (\d+)", printed)
    return release[1] if release else "unknown"


def _with_includes(source: Path) -> set[Path]:
    names = re.findall(r'^#include "(kernels/.+)"', source.read_text("utf-8"), re.MULTILINE)
    return {source}.union(*(_with_includes(ROOT / name) for name in names))


def _make(output: Path, command: list[str]) -> None:
    """Runs a compiler or a linker, so that `output` appears whole or not at all."""
    partial = output.with_name(f".{os.getpid()}-{output.name}")
    command = [*command, "-o", str(partial)]
    print(shlex.join(command), file=sys.stderr)
    try:
        subprocess.run(command, cwd=ROOT, check=True)
        partial.replace(output)
    except (OSError, subprocess.CalledProcessError) as error:
        raise BuildError(f"{command[0]} failed to make {output.name}") from error
    finally:
        partial.unlink(missing_ok=True)
