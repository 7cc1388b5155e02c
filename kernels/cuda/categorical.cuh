// Draws from softmax distributions, with one exp for each logit however many draws share a row.
#pragma once

#include "kernels/cuda/reduce.cuh"

namespace rbm::cuda {

static_assert(Categorical::kTile == kWarp, "a warp sums one tile");

__device__ inline float Mass(const Categorical& p, Index row, Index id, float peak) {
  return id < p.classes ? expf(p.logits[row * p.classes + id] - peak) : 0;
}

// A block for each row, and in it a warp for each tile.
static __global__ void Tabulate(Categorical p) {
  const Index row = blockIdx.x;
  double* cumulative = p.cumulative + row * p.tiles;
  const float peak = BlockMax(p.logits + row * p.classes, p.classes);
  for (Index tile = Warp(); tile < p.tiles; tile += kWarps) {
    const float mass = AcrossWarp(Mass(p, row, tile * kWarp + Lane(), peak), Plus{});
    if (Lane() == 0) cumulative[tile] = mass;
  }
  __syncthreads();
  // Added in order: a parallel scan could round an empty tile's total above the one before it.
  if (threadIdx.x > 0) return;
  p.peaks[row] = peak;
  double total = 0;
  for (Index tile = 0; tile < p.tiles; ++tile) cumulative[tile] = total += cumulative[tile];
}

// A thread for each draw.
static __global__ void Draw(Categorical p) {
  const Index draw = ThreadInGrid();
  if (draw >= p.draws) return;
  const Landing landing = FindTile(p, draw);
  if (landing.tile == kNoId) {
    p.choices[draw] = kNoId;
    return;
  }
  const Index row = p.draw_rows[draw];
  float masses[kWarp];
  for (int i = 0; i < kWarp; ++i) masses[i] = Mass(p, row, landing.tile * kWarp + i, p.peaks[row]);
  p.choices[draw] = FindClass(landing, masses);
}

inline void Solve(const Categorical& p, cudaStream_t stream) {
  Launch(Tabulate, p.rows, p, stream);
  Launch(Draw, BlocksFor(p.draws, kThreads), p, stream);
}

}  // namespace rbm::cuda
