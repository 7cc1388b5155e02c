// Additive attention. The tanh of keys + query lives in registers, and the gradient recomputes it.
#pragma once

#include "kernels/cuda/reduce.cuh"

namespace rbm::cuda {

// A block for each row, and in it a warp for each word.
static __global__ void Attend(Attention p) {
  const Index row = blockIdx.x;
  const Index length = p.lengths[p.sentences[row]];
  const Index first_word = p.sentences[row] * p.width;
  const float* query = p.query + row * p.key_size;
  float* log_attention = p.log_attention + row * p.width;
  for (Index i = Warp(); i < length; i += kWarps) {
    const float* key = p.keys + (first_word + i) * p.key_size;
    float energy = 0;
    for (Index k = Lane(); k < p.key_size; k += kWarp)
      energy += p.weight[k] * tanhf(key[k] + query[k]);
    energy = AcrossWarp(energy, Plus{});
    if (Lane() == 0) log_attention[i] = energy;
  }
  __syncthreads();

  const float peak = BlockMax(log_attention, length);
  const float log_sum = logf(BlockSumExp(log_attention, length, peak));
  for (Index i = threadIdx.x; i < p.width; i += kThreads) {
    log_attention[i] = (i < length ? log_attention[i] : kLogZero) - peak - log_sum;
  }
  __syncthreads();

  for (Index k = threadIdx.x; k < p.value_size; k += kThreads) {
    float context = 0;
    for (Index i = 0; i < length; ++i) {
      context += expf(log_attention[i]) * p.values[(first_word + i) * p.value_size + k];
    }
    p.context[row * p.value_size + k] = context;
  }
}

inline void Solve(const Attention& p, cudaStream_t stream) { Launch(Attend, p.rows, p, stream); }

// A block for each row: its d_energies, d_query and weight_terms.
static __global__ void BackToQueries(AttentionGradient p) {
  const Index row = blockIdx.x;
  const Index length = p.lengths[p.sentences[row]];
  const Index first_word = p.sentences[row] * p.width;
  const float* log_attention = p.log_attention + row * p.width;
  const float* d_context = p.d_context + row * p.value_size;
  float* d_energies = p.d_energies + row * p.width;
  for (Index i = Warp(); i < p.width; i += kWarps) {
    float d_log = 0;
    if (i < length) {
      const float* value = p.values + (first_word + i) * p.value_size;
      for (Index k = Lane(); k < p.value_size; k += kWarp) d_log += d_context[k] * value[k];
      d_log = expf(log_attention[i]) * AcrossWarp(d_log, Plus{});
    }
    if (Lane() == 0) d_energies[i] = p.d_log_attention[row * p.width + i] + d_log;
  }
  __syncthreads();

  const float total = BlockSum(d_energies, p.width);
  for (Index i = threadIdx.x; i < length; i += kThreads)
    d_energies[i] -= expf(log_attention[i]) * total;
  __syncthreads();

  for (Index k = threadIdx.x; k < p.key_size; k += kThreads) {
    const float query = p.query[row * p.key_size + k];
    float d_query = 0, weight_term = 0;
    for (Index i = 0; i < length; ++i) {
      const float tanh = tanhf(p.keys[(first_word + i) * p.key_size + k] + query);
      d_query += d_energies[i] * (1 - tanh * tanh);
      weight_term += d_energies[i] * tanh;
    }
    p.d_query[row * p.key_size + k] = d_query * p.weight[k];
    p.weight_terms[row * p.key_size + k] = weight_term;
  }
}

// Calls visit(row) for each of a sentence's rows, in order. A warp looks at 32 rows at once.
template <class Visit>
__device__ void ForRowsOf(const AttentionInputs& p, Index sentence, Visit visit) {
  for (Index first = 0; first < p.rows; first += kWarp) {
    const bool is_match = first + Lane() < p.rows && p.sentences[first + Lane()] == sentence;
    for (unsigned left = __ballot_sync(0xffffffff, is_match); left != 0; left &= left - 1) {
      visit(first + __ffs(left) - 1);
    }
  }
}

// A block for each word of each sentence: its d_keys and d_values.
static __global__ void BackToMemory(AttentionGradient p) {
  const Index word = blockIdx.x;
  const Index sentence = word / p.width, i = word % p.width;
  // Whole warps go round this loop, since ForRowsOf needs every lane.
  for (Index k = threadIdx.x; k - Lane() < p.key_size || k - Lane() < p.value_size; k += kThreads) {
    const float key = k < p.key_size ? p.keys[word * p.key_size + k] : 0;
    float d_key = 0, d_value = 0;
    if (i < p.lengths[sentence]) {
      ForRowsOf(p, sentence, [&](Index row) {
        if (k < p.key_size) {
          const float tanh = tanhf(key + p.query[row * p.key_size + k]);
          d_key += p.d_energies[row * p.width + i] * p.weight[k] * (1 - tanh * tanh);
        }
        if (k < p.value_size) {
          d_value += expf(p.log_attention[row * p.width + i]) * p.d_context[row * p.value_size + k];
        }
      });
    }
    if (k < p.key_size) p.d_keys[word * p.key_size + k] = d_key;
    if (k < p.value_size) p.d_values[word * p.value_size + k] = d_value;
  }
}

// A block for each 32 columns, whose warps take turns at the rows.
static __global__ void SumWeightTerms(AttentionGradient p) {
  __shared__ float by_warp[kWarps][kWarp];
  const Index k = Index{blockIdx.x} * kWarp + Lane();
  float sum = 0;
  for (Index row = Warp(); k < p.key_size && row < p.rows; row += kWarps) {
    sum += p.weight_terms[row * p.key_size + k];
  }
  by_warp[Warp()][Lane()] = sum;
  __syncthreads();
  if (Warp() > 0 || k >= p.key_size) return;
  for (int warp = 1; warp < kWarps; ++warp) sum += by_warp[warp][Lane()];
  p.d_weight[k] = sum;
}

inline void Solve(const AttentionGradient& p, cudaStream_t stream) {
  Launch(BackToQueries, p.rows, p, stream);
  Launch(BackToMemory, p.batch * p.width, p, stream);
  Launch(SumWeightTerms, BlocksFor(p.key_size, kWarp), p, stream);
}

}  // namespace rbm::cuda
