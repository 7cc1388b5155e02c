// Sums and maxima across a warp or a block. All its threads must call, and all get the result.
#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/scalar.h"

namespace rbm::cuda {

__device__ inline int Lane() { return threadIdx.x % kWarp; }
__device__ inline int Warp() { return threadIdx.x / kWarp; }
__device__ inline Index ThreadInGrid() { return Index{blockIdx.x} * kThreads + threadIdx.x; }

struct Plus {
  __device__ float operator()(float a, float b) const { return a + b; }
};

// Skips NaN, which shows up again in whatever is then computed from the same values.
struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
  __device__ std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const {
    return a > b ? a : b;
  }
};

template <class T, class Combine>
__device__ T AcrossWarp(T value, Combine combine) {
  for (int step = kWarp / 2; step > 0; step /= 2) {
    value = combine(value, __shfl_xor_sync(0xffffffff, value, step));
  }
  return value;
}

// Also a barrier: what any thread wrote before it, all can read after it.
template <class T, class Combine>
__device__ T AcrossBlock(T value, Combine combine) {
  __shared__ T by_warp[kWarps];
  value = AcrossWarp(value, combine);
  if (Lane() == 0) by_warp[Warp()] = value;
  __syncthreads();
  value = by_warp[0];
  for (int warp = 1; warp < kWarps; ++warp) value = combine(value, by_warp[warp]);
  __syncthreads();
  return value;
}

__device__ inline float BlockMax(const float* array, Index size) {
  float peak = -INFINITY;
  for (Index i = threadIdx.x; i < size; i += kThreads) peak = fmaxf(peak, array[i]);
  return AcrossBlock(peak, Larger{});
}

__device__ inline float BlockSum(const float* array, Index size) {
  float sum = 0;
  for (Index i = threadIdx.x; i < size; i += kThreads) sum += array[i];
  return AcrossBlock(sum, Plus{});
}

// The sum of exp(array - peak).
__device__ inline float BlockSumExp(const float* array, Index size, float peak) {
  float sum = 0;
  for (Index i = threadIdx.x; i < size; i += kThreads) sum += expf(array[i] - peak);
  return AcrossBlock(sum, Plus{});
}

}  // namespace rbm::cuda
