// The element-wise part of an LSTM step. The gradient recomputes the activations.
#pragma once

#include "kernels/cpu/exponentials.h"
// Not among the shared headers: it is used on this instruction set's vectors alone.
#include "kernels/lstm_cell.h"

namespace rbm::cpu::RBM_ISA {

constexpr Index kCyclesPerCell = 10;

// Fills `activated` [4, size]. A loop for each activation is short enough for the CPU to overlap
// its rounds, which it cannot do with all four in one.
inline void Activate(const LstmInputs& p, Index row, float* activated) {
  const Index size = p.size;
  const float* gates = p.gates + row * 4 * size;
  for (Index gate : {0, 1, 3}) {
    ForColumns(size, [&](Columns c) {
      c.Store(activated + gate * size, Sigmoid(c.Load(gates + gate * size)));
    });
  }
  ForColumns(size,
             [&](Columns c) { c.Store(activated + 2 * size, Tanh(c.Load(gates + 2 * size))); });
}

inline LstmCell<Vector> LoadCell(const float* activated, const float* cell, Index size, Columns c) {
  return {c.Load(activated), c.Load(activated + size), c.Load(activated + 2 * size),
          c.Load(activated + 3 * size), c.Load(cell)};
}

inline void Solve(const LstmGates& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, kCyclesPerCell * p.size, [&](Index begin, Index end) {
    std::vector<float> scratch(4 * p.size);
    float* activated = scratch.data();
    for (Index row = begin; row < end; ++row) {
      Activate(p, row, activated);
      ForColumns(p.size, [&](Columns c) {
        const auto a = LoadCell(activated, p.cell + row * p.size, p.size, c);
        const Vector new_cell = a.Updated();
        c.Store(p.new_cell + row * p.size, new_cell);
        c.Store(p.hidden + row * p.size, a.output * Tanh(new_cell));
      });
    }
  });
}

inline void Solve(const LstmGatesGradient& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, kCyclesPerCell * p.size, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      // Each activation is kept where its gradient will go.
      float* d_gates = p.d_gates + row * 4 * p.size;
      Activate(p, row, d_gates);
      ForColumns(p.size, [&](Columns c) {
        const auto a = LoadCell(d_gates, p.cell + row * p.size, p.size, c);
        const auto d = a.Gradient(Tanh(a.Updated()), c.Load(p.d_new_cell + row * p.size),
                                  c.Load(p.d_hidden + row * p.size));
        c.Store(d_gates, d.admit);
        c.Store(d_gates + p.size, d.forget);
        c.Store(d_gates + 2 * p.size, d.candidate);
        c.Store(d_gates + 3 * p.size, d.output);
        c.Store(p.d_cell + row * p.size, d.cell);
      });
    }
  });
}

}  // namespace rbm::cpu::RBM_ISA
