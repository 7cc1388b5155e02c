// The pointer-generator's mixture, in log space, with a block for each row.
#pragma once

#include "kernels/cuda/reduce.cuh"

namespace rbm::cuda {

// One thread alone writes an id's entry, so a repeated word needs no atomics and no barrier.
__device__ inline bool IsMine(Index id) { return id % kThreads == threadIdx.x; }

// Calls visit(position, id) for each source position that holds one of this thread's ids.
template <class Visit>
__device__ void ForSourceWords(const MixtureInputs& p, Index row, Visit visit) {
  for (Index i = row * p.width; i < (row + 1) * p.width; ++i) {
    if (IsMine(p.source_ids[i])) visit(i, p.source_ids[i]);
  }
}

// Fills log_probs [extended].
__device__ inline void WriteMixture(const MixtureInputs& p, Index row, float* log_probs) {
  const float* logits = p.logits + row * p.vocabulary;
  const float log_generate = LogSigmoid(p.switches[row]);
  const float log_copy = LogSigmoid(-p.switches[row]);
  const float peak = BlockMax(logits, p.vocabulary);
  const float shift = log_generate - logf(BlockSumExp(logits, p.vocabulary, peak));
  for (Index id = threadIdx.x; id < p.extended; id += kThreads) {
    log_probs[id] = id < p.vocabulary ? logits[id] - peak + shift : kLogZero + log_generate;
  }
  ForSourceWords(p, row, [&](Index i, Id id) {
    log_probs[id] = LogAddExp(log_probs[id], log_copy + p.log_attention[i]);
  });
}

static __global__ void Scatter(CopyScatter p) {
  WriteMixture(p, blockIdx.x, p.log_probs + blockIdx.x * p.extended);
}

inline void Solve(const CopyScatter& p, cudaStream_t stream) { Launch(Scatter, p.rows, p, stream); }

// The steps of BackThroughMixture in cpu/copy_scatter.h.
static __global__ void BackThroughScatter(CopyScatterGradient p) {
  const Index row = blockIdx.x;
  const float* logits = p.logits + row * p.vocabulary;
  const float* d_log_probs = p.d_log_probs + row * p.extended;
  const float log_copy = LogSigmoid(-p.switches[row]);
  float copied = 0, copied_in_vocabulary = 0;
  ForSourceWords(p, row, [&](Index i, Id id) {
    const float share = Share(log_copy + p.log_attention[i], p.log_probs[row * p.extended + id]);
    p.d_log_attention[i] = d_log_probs[id] * share;
    copied += p.d_log_attention[i];
    if (id < p.vocabulary) copied_in_vocabulary += p.d_log_attention[i];
  });
  const float in_vocabulary = BlockSum(d_log_probs, p.vocabulary);
  const float total = in_vocabulary + BlockSum(d_log_probs + p.vocabulary, p.width);
  const float to_switch = expf(log_copy) * total - AcrossBlock(copied, Plus{});
  if (threadIdx.x == 0) p.d_switches[row] = to_switch;

  const float to_softmax = in_vocabulary - AcrossBlock(copied_in_vocabulary, Plus{});
  const float peak = BlockMax(logits, p.vocabulary);
  const float scale = to_softmax / BlockSumExp(logits, p.vocabulary, peak);
  float* d_logits = p.d_logits + row * p.vocabulary;
  for (Index id = threadIdx.x; id < p.vocabulary; id += kThreads) {
    d_logits[id] = d_log_probs[id] - scale * expf(logits[id] - peak);
  }
  ForSourceWords(p, row, [&](Index i, Id id) {
    if (id < p.vocabulary) d_logits[id] -= p.d_log_attention[i];
  });
}

inline void Solve(const CopyScatterGradient& p, cudaStream_t stream) {
  Launch(BackThroughScatter, p.rows, p, stream);
}

}  // namespace rbm::cuda
