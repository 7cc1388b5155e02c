// The likeliest words of a mixture or a softmax, picked while its row is still in the cache.
#pragma once

#include "kernels/cpu/copy_scatter.h"

namespace rbm::cpu::RBM_ISA {

// NaN outranks every number, so that it reaches the output.
inline bool Outranks(float a, float b) { return !(a <= b) && !std::isnan(b); }

inline bool AllAtMost(Vector x, float limit) {
  const auto is_at_most = x <= limit;
  std::uint64_t pairs[kLanes / 2];
  std::memcpy(pairs, &is_at_most, sizeof(pairs));
  std::uint64_t all = pairs[0];
  for (Index i = 1; i < kLanes / 2; ++i) all &= pairs[i];
  return ~all == 0;
}

// Insertion sort into best and ids [count]. Once they fill, few vectors hold a contender.
inline void SelectBest(const float* values, Index size, Index count, float* best, Id* ids) {
  const auto insert = [&](Index id, Index slot) {
    for (; slot > 0 && Outranks(values[id], best[slot - 1]); --slot) {
      best[slot] = best[slot - 1];
      ids[slot] = ids[slot - 1];
    }
    best[slot] = values[id];
    ids[slot] = static_cast<Id>(id);
  };
  for (Index id = 0; id < count; ++id) insert(id, id);
  ForColumns(size - count, [&](Columns c) {
    if (AllAtMost(c.Load(values + count, -INFINITY), best[count - 1])) return;
    for (Index id = count + c.first; id < count + c.first + c.count; ++id) {
      if (Outranks(values[id], best[count - 1])) insert(id, count - 1);
    }
  });
}

inline void Solve(const MixtureTopK& p, const ParallelFor& parallel_for) {
  if (p.count == 0) return;
  parallel_for(p.rows, 3 * p.extended, [&](Index begin, Index end) {
    float* mixture = p.mixture + begin * p.extended;
    for (Index row = begin; row < end; ++row) {
      WriteMixture(p, row, mixture);
      if (p.banned != kNoId) mixture[p.banned] += kLogZero;
      SelectBest(mixture, p.extended, p.count, p.log_probs + row * p.count, p.ids + row * p.count);
    }
  });
}

inline void Solve(const SoftmaxTopK& p, const ParallelFor& parallel_for) {
  if (p.count == 0) return;
  parallel_for(p.rows, 2 * p.classes, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      const float* logits = p.logits + row * p.classes;
      float* best = p.log_probs + row * p.count;
      SelectBest(logits, p.classes, p.count, best, p.ids + row * p.count);
      const float peak = best[0], log_sum = std::log(SumExp(logits, p.classes, peak));
      for (Index i = 0; i < p.count; ++i) best[i] = best[i] - peak - log_sum;
    }
  });
}

}  // namespace rbm::cpu::RBM_ISA
