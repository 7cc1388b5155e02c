// Layer normalisation with its scale and bias, or T5's, which has no mean and no bias.
#pragma once

#include "kernels/cpu/simd.h"

namespace rbm::cpu::RBM_ISA {

inline void Solve(const Normalize& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, p.size, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      const float* inputs = p.inputs + row * p.size;
      const float mean = p.bias_size ? Sum(inputs, p.size) / p.size : 0;
      Vector squares{};
      ForColumns(p.size, [&](Columns c) {
        const Vector centred = c.Load(inputs, mean) - mean;
        squares += centred * centred;
      });
      const float factor = 1 / std::sqrt(SumLanes(squares) / p.size + p.epsilon);
      ForColumns(p.size, [&](Columns c) {
        const Vector scaled = (c.Load(inputs) - mean) * factor * c.Load(p.scale);
        c.Store(p.outputs + row * p.size, p.bias_size ? scaled + c.Load(p.bias) : scaled);
      });
    }
  });
}

}  // namespace rbm::cpu::RBM_ISA
