// The element-wise part of an LSTM step, with a thread for each cell.
#pragma once

#include "kernels/cuda/reduce.cuh"
#include "kernels/lstm_cell.h"

namespace rbm::cuda {

__device__ inline float Sigmoid(float x) { return 1 / (1 + expf(-x)); }

// Where a cell's first gate lies. The other three follow, `size` apart.
__device__ inline Index FirstGate(const LstmInputs& p, Index cell) {
  return cell + cell / p.size * 3 * p.size;
}

__device__ inline LstmCell<float> Activate(const LstmInputs& p, Index cell) {
  const float* gates = p.gates + FirstGate(p, cell);
  return {Sigmoid(gates[0]), Sigmoid(gates[p.size]), tanhf(gates[2 * p.size]),
          Sigmoid(gates[3 * p.size]), p.cell[cell]};
}

static __global__ void Gate(LstmGates p) {
  const Index cell = ThreadInGrid();
  if (cell >= p.rows * p.size) return;
  const LstmCell<float> a = Activate(p, cell);
  const float new_cell = a.Updated();
  p.new_cell[cell] = new_cell;
  p.hidden[cell] = a.output * tanhf(new_cell);
}

inline void Solve(const LstmGates& p, cudaStream_t stream) {
  Launch(Gate, BlocksFor(p.rows * p.size, kThreads), p, stream);
}

static __global__ void BackThroughGates(LstmGatesGradient p) {
  const Index cell = ThreadInGrid();
  if (cell >= p.rows * p.size) return;
  const LstmCell<float> a = Activate(p, cell);
  const LstmCell<float> d = a.Gradient(tanhf(a.Updated()), p.d_new_cell[cell], p.d_hidden[cell]);
  float* d_gates = p.d_gates + FirstGate(p, cell);
  d_gates[0] = d.admit;
  d_gates[p.size] = d.forget;
  d_gates[2 * p.size] = d.candidate;
  d_gates[3 * p.size] = d.output;
  p.d_cell[cell] = d.cell;
}

inline void Solve(const LstmGatesGradient& p, cudaStream_t stream) {
  Launch(BackThroughGates, BlocksFor(p.rows * p.size, kThreads), p, stream);
}

}  // namespace rbm::cuda
