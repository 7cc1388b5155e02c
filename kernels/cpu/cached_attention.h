// Dot-product attention to keys and values that lie wherever they were first written.
#pragma once

#include "kernels/cpu/exponentials.h"

namespace rbm::cpu::RBM_ISA {

// By halves, which is quicker than SumLanes and rounds differently.
inline float FoldLanes(Vector x) {
  using Four = float __attribute__((vector_size(16)));
  Four parts[kLanes / 4];
  std::memcpy(parts, &x, sizeof(x));
  for (Index i = 1; i < kLanes / 4; ++i) parts[0] += parts[i];
  const Four folded = parts[0] + Four{parts[0][2], parts[0][3], parts[0][2], parts[0][3]};
  return folded[0] + folded[1];
}

inline Index OffsetRow(Index offset, Index offsets) {
  return std::clamp<Index>(offset + offsets / 2, 0, offsets - 1);
}

// `known_size` is the size of a head if the compiler may unroll its loops, and else 0.
template <Index known_size>
__attribute__((flatten)) void AttendOneHead(const CachedAttention& p, Index row, Index head,
                                            float* weights) {
  const Index size = known_size ? known_size : p.size / p.heads, first = head * size;
  const Index count = p.counts[row], position = p.positions[row];
  const float* const* entries = p.entries + p.firsts[row];
  const float* query = p.queries + row * p.size + first;
  for (Index j = 0; j < count; ++j) {
    const float* key = entries[j] + first;
    Vector sums{}, more{};
    if (p.vector_offsets) {
      const float* offset =
          p.offset_vectors + OffsetRow(j - position, p.vector_offsets) * 2 * p.size + first;
      ForColumns(size, [&](Columns c) {
        sums += c.Load(query) * (c.Load(key) + c.Load(offset));
        more += c.Load(key) * c.Load(offset + p.size);
      });
      sums += more;
    } else {
      ForColumns(size, [&](Columns c) { sums += c.Load(query) * c.Load(key); });
    }
    const float bias = p.offset_biases[OffsetRow(j - position, p.bias_offsets) * p.heads + head];
    weights[j] = FoldLanes(sums) + bias;
  }

  const Index padded = (count + kLanes - 1) / kLanes * kLanes;
  std::fill(weights + count, weights + padded, -INFINITY);
  const float peak = Max(weights, padded);
  ForColumns(padded, [&](Columns c) { c.Store(weights, Exp(c.Load(weights) - peak)); });
  const float share = 1 / Sum(weights, padded);

  float* mixed = p.mixed + row * p.size + first;
  if constexpr (known_size > 0) {
    Vector sums[known_size / kLanes] = {};
    for (Index j = 0; j < count; ++j) {
      const float* value = entries[j] + p.size + first;
      ForColumns(size, [&](Columns c) { sums[c.first / kLanes] += weights[j] * c.Load(value); });
    }
    ForColumns(size, [&](Columns c) { c.Store(mixed, share * sums[c.first / kLanes]); });
  } else {
    std::fill_n(mixed, size, 0.0f);
    for (Index j = 0; j < count; ++j) {
      AddScaled(mixed, share * weights[j], entries[j] + p.size + first, size);
    }
  }
}

inline void Solve(const CachedAttention& p, const ParallelFor& parallel_for) {
  const auto attend = p.size == 64 * p.heads ? AttendOneHead<64> : AttendOneHead<0>;
  parallel_for(p.rows, p.longest * p.size, [&](Index begin, Index end) {
    std::vector<float> weights(p.longest + kLanes);
    // Queries with one history take a head together, while its keys are in the L1 cache.
    for (Index first = begin, last; first < end; first = last) {
      for (last = first; last < end && p.firsts[last] == p.firsts[first];) ++last;
      for (Index head = 0; head < p.heads; ++head) {
        for (Index row = first; row < last; ++row) attend(p, row, head, weights.data());
      }
    }
  });
}

}  // namespace rbm::cpu::RBM_ISA
