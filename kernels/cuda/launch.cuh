// Starting kernels, which all take one problem and run in blocks of one size.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#include "kernels/problems.h"

namespace rbm::cuda {

constexpr int kWarp = 32;
constexpr int kWarps = 8;
constexpr int kThreads = kWarp * kWarps;

inline void Check(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(error));
}

inline Index BlocksFor(Index items, int per_block) { return (items + per_block - 1) / per_block; }

template <class P>
void Launch(void (*kernel)(P), Index blocks, P p, cudaStream_t stream) {
  if (blocks == 0) return;
  if (blocks > INT32_MAX) throw std::invalid_argument("the input is too large for one CUDA grid");
  void* arguments[] = {&p};
  Check(cudaLaunchKernel(kernel, dim3(blocks), dim3(kThreads), arguments, 0, stream));
}

}  // namespace rbm::cuda
