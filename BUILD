# The package with its op library, and the binaries. docs/kernels.md says how to run Bazel.

load("@installed_tensorflow//:version.bzl", "TENSORFLOW_VERSION")

# Under the name that rbm_tf/ops/library.py looks for.
genrule(
    name = "op_library",
    srcs = ["//kernels:kernels.so"],
    outs = ["rbm_tf/ops/_kernels-tf%s.so" % TENSORFLOW_VERSION],
    cmd = "cp $< $@",
)

py_library(
    name = "package",
    srcs = glob(["rbm_tf/**/*.py"]),
    data = [":op_library"] + glob(
        [
            "configs/*.yaml",
            "rbm_tf/**",
        ],
        exclude = [
            "**/*.py",
            "**/*.pyc",
            "**/*.so",
        ],
    ),
    visibility = ["//kernels:__pkg__"],
)

VERBS = [launcher.removeprefix("bin/") for launcher in glob(["bin/*"])]

# Bazel wants a Python source to end in .py.
[genrule(
    name = verb + "_source",
    srcs = ["bin/" + verb],
    outs = [verb + ".py"],
    cmd = "cp $< $@",
) for verb in VERBS]

[py_binary(
    name = verb,
    srcs = [verb + ".py"],
    legacy_create_init = False,
    deps = [":package"],
) for verb in VERBS]
