// Additive attention. The tanh of keys + query lives in registers, and the gradient recomputes it.
#pragma once

#include "kernels/cpu/exponentials.h"

namespace rbm::cpu::RBM_ISA {

inline void AttendRow(const Attention& p, Index row) {
  const Index length = p.lengths[p.sentences[row]];
  const Index first_word = p.sentences[row] * p.width;
  const float* query = p.query + row * p.key_size;
  float* log_attention = p.log_attention + row * p.width;
  for (Index i = 0; i < length; ++i) {
    const float* key = p.keys + (first_word + i) * p.key_size;
    Vector energy{};
    ForColumns(p.key_size,
               [&](Columns c) { energy += c.Load(p.weight) * Tanh(c.Load(key) + c.Load(query)); });
    log_attention[i] = SumLanes(energy);
  }

  const float peak = Max(log_attention, length);
  const float log_sum = std::log(SumExp(log_attention, length, peak));
  std::fill(log_attention + length, log_attention + p.width, kLogZero);
  for (Index i = 0; i < p.width; ++i) log_attention[i] = log_attention[i] - peak - log_sum;

  float* context = p.context + row * p.value_size;
  std::fill_n(context, p.value_size, 0.f);
  for (Index i = 0; i < length; ++i) {
    const float* value = p.values + (first_word + i) * p.value_size;
    AddScaled(context, std::exp(log_attention[i]), value, p.value_size);
  }
}

inline void Solve(const Attention& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, p.width * (p.key_size + p.value_size), [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) AttendRow(p, row);
  });
}

// From the two outputs back to the energies, adding to d_values on the way.
inline void BackThroughSoftmax(const AttentionGradient& p, Index row) {
  const Index length = p.lengths[p.sentences[row]];
  const float* log_attention = p.log_attention + row * p.width;
  const float* d_context = p.d_context + row * p.value_size;
  float* d_energies = p.d_energies + row * p.width;
  std::copy_n(p.d_log_attention + row * p.width, p.width, d_energies);
  for (Index i = 0; i < length; ++i) {
    const Index value = (p.sentences[row] * p.width + i) * p.value_size;
    const float attention = std::exp(log_attention[i]);
    d_energies[i] += attention * Dot(d_context, p.values + value, p.value_size);
    AddScaled(p.d_values + value, attention, d_context, p.value_size);
  }
  const float total = Sum(d_energies, p.width);
  for (Index i = 0; i < length; ++i) d_energies[i] -= std::exp(log_attention[i]) * total;
}

// From the energies back to the query and the weight, adding to d_keys on the way.
inline void BackThroughTanh(const AttentionGradient& p, Index row) {
  const float* query = p.query + row * p.key_size;
  const float* weight = p.weight;
  float* d_query = p.d_query + row * p.key_size;
  float* weight_term = p.weight_terms + row * p.key_size;
  std::fill_n(d_query, p.key_size, 0.f);
  std::fill_n(weight_term, p.key_size, 0.f);
  for (Index i = 0; i < p.lengths[p.sentences[row]]; ++i) {
    const Index word = p.sentences[row] * p.width + i;
    const float* key = p.keys + word * p.key_size;
    float* d_key = p.d_keys + word * p.key_size;
    const float d_energy = p.d_energies[row * p.width + i];
    ForColumns(p.key_size, [&](Columns c) {
      const Vector tanh = Tanh(c.Load(key) + c.Load(query));
      const Vector d_sum = d_energy * c.Load(weight) * (1.f - tanh * tanh);
      c.Add(d_query, d_sum);
      c.Add(d_key, d_sum);
      c.Add(weight_term, d_energy * tanh);
    });
  }
}

// A thread owns whole sentences and takes their rows in order, so every sum has a fixed order.
inline void Solve(const AttentionGradient& p, const ParallelFor& parallel_for) {
  const Index keys_each = p.width * p.key_size;
  const Index values_each = p.width * p.value_size;
  const Index rows_each = p.rows / std::max<Index>(p.batch, 1);
  parallel_for(p.batch, (1 + rows_each) * (keys_each + values_each), [&](Index begin, Index end) {
    std::fill(p.d_keys + begin * keys_each, p.d_keys + end * keys_each, 0.f);
    std::fill(p.d_values + begin * values_each, p.d_values + end * values_each, 0.f);
    for (Index row = 0; row < p.rows; ++row) {
      if (p.sentences[row] < begin || p.sentences[row] >= end) continue;
      BackThroughSoftmax(p, row);
      BackThroughTanh(p, row);
    }
  });
  std::fill_n(p.d_weight, p.key_size, 0.f);
  for (Index row = 0; row < p.rows; ++row) {
    AddScaled(p.d_weight, 1, p.weight_terms + row * p.key_size, p.key_size);
  }
}

}  // namespace rbm::cpu::RBM_ISA
