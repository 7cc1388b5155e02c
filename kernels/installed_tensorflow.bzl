"""The Python named by RBM_PYTHON (or python3) and its TensorFlow, as a Bazel repository."""

_QUERY = """
import json, sys, tensorflow as tf
print(json.dumps({
    "python": sys.executable,
    "version": tf.__version__,
    "include": tf.sysconfig.get_include(),
    "lib": tf.sysconfig.get_lib(),
    "defines": [flag[2:] for flag in tf.sysconfig.get_compile_flags() if flag.startswith("-D")],
}))
"""

_BUILD = """
load("@bazel_tools//tools/python:toolchain.bzl", "py_runtime_pair")

cc_library(
    name = "framework",
    srcs = ["libtensorflow_framework.so.2"],
    hdrs = glob(["include/**"]),
    defines = {defines},
    includes = ["include"],
    visibility = ["//visibility:public"],
)

py_runtime(name = "python", interpreter_path = "{python}", python_version = "PY3")

py_runtime_pair(name = "runtimes", py3_runtime = ":python")

toolchain(
    name = "python_toolchain",
    toolchain = ":runtimes",
    toolchain_type = "@bazel_tools//tools/python:toolchain_type",
)
"""

def _installed_tensorflow(repository):
    python = repository.os.environ.get("RBM_PYTHON", "python3")
    answer = repository.execute([python, "-c", _QUERY])
    if answer.return_code != 0:
        fail("Set RBM_PYTHON to a Python that has TensorFlow. %s says: %s" % (python, answer.stderr))
    found = json.decode(answer.stdout)
    repository.symlink(found["include"], "include")
    repository.symlink(found["lib"] + "/libtensorflow_framework.so.2", "libtensorflow_framework.so.2")
    repository.file("version.bzl", 'TENSORFLOW_VERSION = "%s"\n' % found["version"])
    repository.file("BUILD", _BUILD.format(**found))

installed_tensorflow = repository_rule(_installed_tensorflow, environ = ["RBM_PYTHON"], local = True)
