# The CPU op library and the kernel tests. op_library.py is the build that pip runs, with CUDA.

cc_library(
    name = "common",
    hdrs = glob(["*.h"]),
)

cc_library(
    name = "cpu",
    srcs = glob(["cpu/*.cc"]),
    hdrs = glob(["cpu/*.h"]),
    copts = [
        "-O3",
        "-ffp-contract=fast",
    ],
    deps = [":common"],
)

cc_library(
    name = "ops",
    srcs = glob(["ops/*.cc"]),
    hdrs = glob(["ops/*.h"]),
    deps = [":common"],
)

cc_binary(
    name = "kernels.so",
    srcs = [
        "tf/cpu_registration.cc",
        "tf/definitions.cc",
        "tf/op_kernel.h",
    ],
    linkshared = True,
    visibility = ["//:__pkg__"],
    deps = [
        ":cpu",
        ":ops",
        "@installed_tensorflow//:framework",
    ],
)

cc_library(
    name = "trials",
    testonly = True,
    srcs = [
        "tests/reference.cc",
        "tests/trial.cc",
    ],
    hdrs = glob(["tests/*.h"]),
    deps = [":ops"],
)

cc_test(
    name = "cpu_test",
    size = "small",
    srcs = ["tests/cpu_test.cc"],
    copts = ["-Wno-psabi"],
    deps = [
        ":cpu",
        ":trials",
    ],
)

cc_library(
    name = "emulated_cuda",
    testonly = True,
    hdrs = ["tests/emulation/cuda_runtime.h"],
    includes = ["tests/emulation"],
    textual_hdrs = glob(["cuda/*"]),
    deps = [":common"],
)

cc_test(
    name = "cuda_emulation_test",
    srcs = ["tests/cuda_emulation_test.cc"],
    deps = [
        ":emulated_cuda",
        ":trials",
    ],
)

py_test(
    name = "load_test",
    srcs = ["tests/load_test.py"],
    legacy_create_init = False,
    deps = ["//:package"],
)
