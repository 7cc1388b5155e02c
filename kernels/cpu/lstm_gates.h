// The element-wise part of an LSTM step. The gradient recomputes the activations.
#pragma once

#include "kernels/cpu/exponentials.h"

namespace rbm::cpu::RBM_ISA {

constexpr Index kCyclesPerCell = 10;

struct Activations {
  Vector admit, forget, candidate, output, old_cell, new_cell, squashed_cell;
};

inline Activations Activate(const LstmInputs& p, Index row, Columns c) {
  const float* gates = p.gates + row * 4 * p.size;
  Activations a;
  a.admit = Sigmoid(c.Load(gates));
  a.forget = Sigmoid(c.Load(gates + p.size));
  a.candidate = Tanh(c.Load(gates + 2 * p.size));
  a.output = Sigmoid(c.Load(gates + 3 * p.size));
  a.old_cell = c.Load(p.cell + row * p.size);
  a.new_cell = a.forget * a.old_cell + a.admit * a.candidate;
  a.squashed_cell = Tanh(a.new_cell);
  return a;
}

inline void Solve(const LstmGates& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, kCyclesPerCell * p.size, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      ForColumns(p.size, [&](Columns c) {
        const Activations a = Activate(p, row, c);
        c.Store(p.new_cell + row * p.size, a.new_cell);
        c.Store(p.hidden + row * p.size, a.output * a.squashed_cell);
      });
    }
  });
}

inline void Solve(const LstmGatesGradient& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, kCyclesPerCell * p.size, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      float* d_gates = p.d_gates + row * 4 * p.size;
      ForColumns(p.size, [&](Columns c) {
        const Activations a = Activate(p, row, c);
        const Vector d_hidden = c.Load(p.d_hidden + row * p.size);
        const Vector d_new_cell = c.Load(p.d_new_cell + row * p.size) +
                                  d_hidden * a.output * (1.f - a.squashed_cell * a.squashed_cell);
        c.Store(d_gates, d_new_cell * a.candidate * a.admit * (1.f - a.admit));
        c.Store(d_gates + p.size, d_new_cell * a.old_cell * a.forget * (1.f - a.forget));
        c.Store(d_gates + 2 * p.size, d_new_cell * a.admit * (1.f - a.candidate * a.candidate));
        c.Store(d_gates + 3 * p.size, d_hidden * a.squashed_cell * a.output * (1.f - a.output));
        c.Store(p.d_cell + row * p.size, d_new_cell * a.forget);
      });
    }
  });
}

}  // namespace rbm::cpu::RBM_ISA
