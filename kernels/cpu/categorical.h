// Draws from softmax distributions, with one exp for each logit however many draws share a row.
#pragma once

#include "kernels/cpu/exponentials.h"

namespace rbm::cpu::RBM_ISA {

constexpr Index kTile = Categorical::kTile;
constexpr Index kCyclesPerDraw = 200;

inline void TabulateRow(const Categorical& p, Index row) {
  const float* logits = p.logits + row * p.classes;
  const float peak = p.peaks[row] = Max(logits, p.classes);
  double total = 0;
  for (Index tile = 0; tile < p.tiles; ++tile) {
    total += SumExp(logits + tile * kTile, std::min(kTile, p.classes - tile * kTile), peak);
    p.cumulative[row * p.tiles + tile] = total;
  }
}

inline Id Draw(const Categorical& p, Index draw) {
  const Landing landing = FindTile(p, draw);
  if (landing.tile == kNoId) return kNoId;
  const Index row = p.draw_rows[draw];
  const float* logits = p.logits + row * p.classes + landing.tile * kTile;
  float masses[kTile] = {};
  ForColumns(std::min(kTile, p.classes - landing.tile * kTile),
             [&](Columns c) { c.Store(masses, Exp(c.Load(logits) - p.peaks[row])); });
  return FindClass(landing, masses);
}

inline void Solve(const Categorical& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, 2 * p.classes, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) TabulateRow(p, row);
  });
  parallel_for(p.draws, kCyclesPerDraw, [&](Index begin, Index end) {
    for (Index draw = begin; draw < end; ++draw) p.choices[draw] = Draw(p, draw);
  });
}

}  // namespace rbm::cpu::RBM_ISA
