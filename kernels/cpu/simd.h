// Vectors of floats, in the vector extensions of GCC and Clang, and loops over arrays of them.
#pragma once

#include "kernels/cpu/shared_headers.h"

namespace rbm::cpu::RBM_ISA {

constexpr Index kLanes = RBM_LANES;
using Vector = float __attribute__((vector_size(4 * kLanes)));
using Bits = std::uint32_t __attribute__((vector_size(4 * kLanes)));

inline Vector Splat(float x) { return x - Vector{}; }

// Both return `x` if either is NaN.
inline Vector AtLeast(Vector x, Vector low) { return low > x ? low : x; }
inline Vector AtMost(Vector x, Vector high) { return high < x ? high : x; }

inline float SumLanes(Vector x) {
  float sum = x[0];
  for (Index i = 1; i < kLanes; ++i) sum += x[i];
  return sum;
}

// Up to kLanes neighbouring columns of any array.
struct Columns {
  Index first;
  Index count;

  // Lanes past the array's end hold `fill`.
  Vector Load(const float* array, float fill = 0) const {
    Vector x = Splat(fill);
    std::memcpy(&x, array + first, count * sizeof(float));
    return x;
  }
  void Store(float* array, Vector x) const {
    std::memcpy(array + first, &x, count * sizeof(float));
  }
  void Add(float* array, Vector x) const { Store(array, Load(array) + x); }
};

// Covers [0, size). Flattening makes the count a constant in the loop, so its copies become moves.
template <class Body>
__attribute__((flatten, always_inline)) inline void ForColumns(Index size, Body body) {
  Index first = 0;
  for (; first + kLanes <= size; first += kLanes) body(Columns{first, kLanes});
  if (first < size) body(Columns{first, size - first});
}

// Skips NaN, which shows up again in whatever is then computed from `array`.
inline float Max(const float* array, Index size) {
  Vector peaks = Splat(-INFINITY);
  ForColumns(size, [&](Columns c) { peaks = AtLeast(peaks, c.Load(array, -INFINITY)); });
  float peak = peaks[0];
  for (Index i = 1; i < kLanes; ++i) peak = std::max(peak, peaks[i]);
  return peak;
}

inline float Sum(const float* array, Index size) {
  Vector sums{};
  ForColumns(size, [&](Columns c) { sums += c.Load(array); });
  return SumLanes(sums);
}

inline float Dot(const float* a, const float* b, Index size) {
  Vector sums{};
  ForColumns(size, [&](Columns c) { sums += c.Load(a) * c.Load(b); });
  return SumLanes(sums);
}

inline void AddScaled(float* to, float scale, const float* from, Index size) {
  ForColumns(size, [&](Columns c) { c.Add(to, scale * c.Load(from)); });
}

}  // namespace rbm::cpu::RBM_ISA
