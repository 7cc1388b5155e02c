// exp, sigmoid and tanh on vectors, each within a few units in the last place. NaN gives NaN.
#pragma once

#include "kernels/cpu/simd.h"

namespace rbm::cpu::RBM_ISA {

constexpr float kExpLimit = 87;  // exp(±87) is still a normal float

// exp(x) = power * (1 + excess). Keeping the 1 apart lets tanh stay accurate near zero.
struct SplitExp {
  Vector power;
  Vector excess;
};

// For |x| <= kExpLimit: x = n ln 2 + r with |r| <= ln 2 / 2, then Taylor's series for exp(r) - 1.
inline SplitExp Split(Vector x) {
  // Adding 1.5 * 2^23 rounds to an integer, which is left in the low bits with the exponent's bias.
  constexpr float kRounder = 0x1.8p23f + 127;
  constexpr double kLn2 = 0.6931471805599453;
  constexpr float kLn2Head = 0x1.62ep-1f;  // short enough that n times it is exact
  constexpr float kLn2Tail = kLn2 - kLn2Head;
  const Vector rounded = x * static_cast<float>(1 / kLn2) + kRounder;
  const Vector n = rounded - kRounder;
  const Vector r = (x - n * kLn2Head) - n * kLn2Tail;
  // Pairs of terms make a shorter chain of dependent operations than Horner's rule.
  const Vector r2 = r * r;
  const Vector low = r * (1.f / 6) + 1.f / 2;
  const Vector middle = r * (1.f / 120) + 1.f / 24;
  const Vector high = r * (1.f / 5040) + 1.f / 720;
  return {(Vector)((Bits)rounded << 23), ((high * r2 + middle) * r2 + low) * r2 + r};
}

// For x <= kExpLimit. Exactly zero below -kExpLimit, so that a masked class has no mass.
inline Vector Exp(Vector x) {
  const SplitExp e = Split(x);
  return x < -kExpLimit ? Vector{} : e.power * e.excess + e.power;
}

inline Vector Sigmoid(Vector x) { return 1.f / (1.f + Exp(AtMost(-x, Splat(kExpLimit)))); }

inline Vector Tanh(Vector x) {
  const SplitExp e = Split(AtMost(AtLeast(x + x, Splat(-kExpLimit)), Splat(kExpLimit)));
  const Vector expm1 = e.power * e.excess + (e.power - 1.f);
  return expm1 / (expm1 + 2.f);
}

// The sum of exp(array - peak).
inline float SumExp(const float* array, Index size, float peak) {
  Vector sums{};
  ForColumns(size, [&](Columns c) { sums += Exp(c.Load(array, -INFINITY) - peak); });
  return SumLanes(sums);
}

}  // namespace rbm::cpu::RBM_ISA
