// The CUDA kernels. This header needs no CUDA toolkit. A CUDA error throws std::runtime_error.
#pragma once

#include "kernels/problems.h"

struct CUstream_st;

namespace rbm::cuda {

using Stream = CUstream_st*;  // cudaStream_t

// Starts the kernels and returns without waiting. No kernel uses atomics, so results repeat.
void Run(const Problem& problem, Stream stream);

// `host` may be freed as soon as this returns.
void ToDevice(Id* device, const Id* host, Index count, Stream stream);

// Waits for the stream.
void ToHost(Id* host, const Id* device, Index count, Stream stream);

}  // namespace rbm::cuda
