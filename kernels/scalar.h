// Arithmetic on single numbers, shared by the CPU and CUDA kernels.
#pragma once

#include <math.h>

#include "kernels/problems.h"

#ifdef __CUDACC__
#define RBM_SHARED __host__ __device__ inline
#else
#define RBM_SHARED inline
#endif

namespace rbm {

RBM_SHARED float LogSigmoid(float x) { return (x < 0 ? x : 0) - log1pf(expf(-fabsf(x))); }

RBM_SHARED float LogAddExp(float a, float b) {
  if (a == -INFINITY) return b;
  return (a > b ? a : b) + log1pf(expf(-fabsf(a - b)));
}

// The part of a word's probability that one term of the mixture makes up. Near kLogZero the
// difference of two logs is all rounding, so an impossible word has no parts.
RBM_SHARED float Share(float log_term, float log_prob) {
  return log_prob <= kLogZero / 1000 ? 0 : expf(log_term - log_prob);
}

// Where a draw falls: its tile, or kNoId, and how much of that tile's mass lies before it.
struct Landing {
  Index tile;
  double offset;
};

RBM_SHARED Landing FindTile(const Categorical& p, Index draw) {
  const float uniform = p.uniforms[draw];
  if (p.draw_rows[draw] == kNoId || !(uniform >= 0 && uniform < 1)) return {kNoId, 0};
  const double* cumulative = p.cumulative + p.draw_rows[draw] * p.tiles;
  const double total = cumulative[p.tiles - 1];
  if (!(total > 0)) return {kNoId, 0};
  const double threshold = uniform * total;
  Index low = 0;
  for (Index high = p.tiles - 1; low < high;) {
    const Index middle = (low + high) / 2;
    if (cumulative[middle] > threshold) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return {low, threshold - (low > 0 ? cumulative[low - 1] : 0)};
}

// The class that a draw falls on, given the kTile masses of its tile. They were added in another
// order before, so the offset may overshoot: it then falls on the last class that has any mass.
RBM_SHARED Id FindClass(Landing landing, const float* masses) {
  Index found = 0;
  for (Index i = 0; i < Categorical::kTile && landing.offset >= 0; ++i) {
    if (masses[i] > 0) found = i;
    landing.offset -= masses[i];
  }
  return static_cast<Id>(landing.tile * Categorical::kTile + found);
}

}  // namespace rbm
