// A feed-forward layer's activations, on vectors. NaN gives NaN.
#pragma once

#include "kernels/cpu/exponentials.h"

namespace rbm::cpu::RBM_ISA {

// x·Φ(x), with the tail of Φ from formula 26.2.17 of Abramowitz and Stegun, within 1e-7.
inline Vector Gelu(Vector x) {
  const Vector size = AtLeast(x, -x), t = 1.f / (1.f + 0.2316419f * size);
  const Vector series =
      (((1.330274429f * t - 1.821255978f) * t + 1.781477937f) * t - 0.356563782f) * t + 0.31938153f;
  const Vector tail = 0.39894228f * Exp(-0.5f * x * x) * series * t;
  return AtLeast(x, Vector{}) - size * tail;
}

inline void Activate(Activation activation, float* values, Index size) {
  const auto apply = [&](auto function) {
    ForColumns(size, [&](Columns c) { c.Store(values, function(c.Load(values))); });
  };
  switch (activation) {
    case Activation::kRelu:
      return apply([&](Vector x) { return AtLeast(x, Vector{}); });
    case Activation::kGelu:
      return apply([&](Vector x) { return Gelu(x); });
    case Activation::kTanhGelu:
      return apply(
          [&](Vector x) { return x * Sigmoid(1.59576912f * (x + 0.044715f * x * x * x)); });
    case Activation::kSilu:
      return apply([&](Vector x) { return x * Sigmoid(x); });
    default:
      return;
  }
}

}  // namespace rbm::cpu::RBM_ISA
