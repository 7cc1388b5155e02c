workspace(name = "rbm_tf")

load("//kernels:installed_tensorflow.bzl", "installed_tensorflow")

installed_tensorflow(name = "installed_tensorflow")

register_toolchains("@installed_tensorflow//:python_toolchain")
