// The pointer-generator's mixture, in log space.
#pragma once

#include "kernels/cpu/exponentials.h"

namespace rbm::cpu::RBM_ISA {

// Fills log_probs [extended].
inline void WriteMixture(const MixtureInputs& p, Index row, float* log_probs) {
  const float* logits = p.logits + row * p.vocabulary;
  const float log_generate = LogSigmoid(p.switches[row]);
  const float log_copy = LogSigmoid(-p.switches[row]);
  const float peak = Max(logits, p.vocabulary);
  const float shift = log_generate - std::log(SumExp(logits, p.vocabulary, peak));
  ForColumns(p.vocabulary, [&](Columns c) { c.Store(log_probs, c.Load(logits) - peak + shift); });
  std::fill_n(log_probs + p.vocabulary, p.width, kLogZero + log_generate);
  for (Index i = row * p.width; i < (row + 1) * p.width; ++i) {
    float& log_prob = log_probs[p.source_ids[i]];
    log_prob = LogAddExp(log_prob, log_copy + p.log_attention[i]);
  }
}

inline void Solve(const CopyScatter& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, 2 * p.extended, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) WriteMixture(p, row, p.log_probs + row * p.extended);
  });
}

// A word's gradient is divided among the positions that hold it by their shares of its
// probability, and what is left goes to the softmax.
inline void BackThroughMixture(const CopyScatterGradient& p, Index row) {
  const float* log_probs = p.log_probs + row * p.extended;
  const float* d_log_probs = p.d_log_probs + row * p.extended;
  float* d_logits = p.d_logits + row * p.vocabulary;
  const float log_copy = LogSigmoid(-p.switches[row]);
  float to_softmax = Sum(d_log_probs, p.vocabulary);
  float to_switch = std::exp(log_copy) * (to_softmax + Sum(d_log_probs + p.vocabulary, p.width));
  std::copy_n(d_log_probs, p.vocabulary, d_logits);
  for (Index i = row * p.width; i < (row + 1) * p.width; ++i) {
    const Id id = p.source_ids[i];
    const float copied = d_log_probs[id] * Share(log_copy + p.log_attention[i], log_probs[id]);
    p.d_log_attention[i] = copied;
    to_switch -= copied;
    if (id < p.vocabulary) {
      d_logits[id] -= copied;
      to_softmax -= copied;
    }
  }
  p.d_switches[row] = to_switch;

  const float* logits = p.logits + row * p.vocabulary;
  const float peak = Max(logits, p.vocabulary);
  const float scale = -to_softmax / SumExp(logits, p.vocabulary, peak);
  ForColumns(p.vocabulary, [&](Columns c) { c.Add(d_logits, scale * Exp(c.Load(logits) - peak)); });
}

inline void Solve(const CopyScatterGradient& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, 3 * p.extended, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) BackThroughMixture(p, row);
  });
}

}  // namespace rbm::cpu::RBM_ISA
