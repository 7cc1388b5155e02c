"""Checks that a CUDA build of the library loads and registers its ops for the GPU.

It needs no GPU. Usage: python check_gpu_registration.py LIBRARY
"""

import sys

import tensorflow as tf

# TensorFlow has no public way to list kernels or to read an op's definition.
from tensorflow.python.framework import kernels, op_def_registry

CPU_ONLY = {
    "RbmAddProduct",
    "RbmInt8Product",
    "RbmChosenProduct",
    "RbmNormalize",
    "RbmSoftmaxTopK",
    "RbmExtendHistory",
    "RbmCachedAttention",
}


def main(library: str) -> None:
    tf.load_op_library(library)
    ours = [k for k in kernels.get_all_registered_kernels().kernel if k.op.startswith("Rbm")]
    on_gpu = {kernel.op: kernel for kernel in ours if kernel.device_type == "GPU"}
    assert on_gpu and on_gpu.keys() == {kernel.op for kernel in ours} - CPU_ONLY, sorted(on_gpu)
    for name, kernel in on_gpu.items():
        op = op_def_registry.get(name)
        integers = {arg.name for arg in (*op.input_arg, *op.output_arg) if arg.type == tf.int32}
        assert set(kernel.host_memory_arg) == integers, f"{name}: integers must be on the host"
    print(f"{len(on_gpu)} ops are registered for the GPU.")


if __name__ == "__main__":
    main(sys.argv[1])
