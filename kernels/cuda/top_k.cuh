// The likeliest words of the mixture, with a block for each row.
#pragma once

#include "kernels/cuda/copy_scatter.cuh"

namespace rbm::cuda {

// An integer that is larger for a larger value, then for a lower id. NaN is largest, so that it
// reaches the output. The low half is the complement of the id.
__device__ inline std::uint64_t Rank(float value, Index id) {
  const std::uint32_t bits = __float_as_uint(value);
  const std::uint32_t order = isnan(value) ? ~0u : value < 0 ? ~bits : bits | 1u << 31;
  return std::uint64_t{order} << 32 | ~static_cast<std::uint32_t>(id);
}

// The best rank up to `limit` among this thread's ids, or zero.
__device__ inline std::uint64_t BestUpTo(std::uint64_t limit, const float* values, Index size) {
  std::uint64_t best = 0;
  for (Index id = threadIdx.x; id < size; id += kThreads) {
    const std::uint64_t rank = Rank(values[id], id);
    if (rank <= limit && rank > best) best = rank;
  }
  return best;
}

// Each round, every thread offers its best word, and only the winner has to look for another.
static __global__ void SelectBest(MixtureTopK p) {
  const Index row = blockIdx.x;
  float* mixture = p.mixture + row * p.extended;
  WriteMixture(p, row, mixture);
  if (p.banned != kNoId && IsMine(p.banned)) mixture[p.banned] += kLogZero;
  std::uint64_t offer = BestUpTo(UINT64_MAX, mixture, p.extended);
  for (Index slot = row * p.count; slot < (row + 1) * p.count; ++slot) {
    if (AcrossBlock(offer, Larger{}) == offer) {
      p.ids[slot] = ~static_cast<std::uint32_t>(offer);
      p.log_probs[slot] = mixture[p.ids[slot]];
      offer = BestUpTo(offer - 1, mixture, p.extended);
    }
  }
}

inline void Solve(const MixtureTopK& p, cudaStream_t stream) {
  Launch(SelectBest, p.rows, p, stream);
}

}  // namespace rbm::cuda
