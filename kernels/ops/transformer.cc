#include <algorithm>
#include <limits>
#include <numeric>

#include "kernels/ops/ops.h"

namespace rbm::ops {
namespace {

// Links are freed by recursion, which a longer chain could take past the end of the stack.
constexpr Index kLongestHistory = 2048;

void RequireEntrySize(const History& history, Index size) {
  Require(!history || history->entry_size == size, "a history's entries are of another size");
}

}  // namespace

void RbmNormalize(Call& call) {
  Normalize p{};
  p.inputs = call.FloatInput("inputs", {&p.rows, &p.size});
  p.scale = call.FloatInput("scale", {&p.size});
  p.bias = call.FloatInput("bias", {&p.bias_size});
  Require(p.bias_size == 0 || p.bias_size == p.size, "bias must be empty, or as long as scale");
  p.epsilon = *call.FloatInput("epsilon", {});
  p.outputs = call.FloatOutput({p.rows, p.size});
  call.Run(p);
}

void RbmSoftmaxTopK(Call& call) {
  SoftmaxTopK p{};
  p.logits = call.FloatInput("logits", {&p.rows, &p.classes});
  p.count = *call.IdInput("count", {}).Within(0, p.classes).data;
  p.log_probs = call.FloatOutput({p.rows, p.count});
  p.ids = call.IdOutput({p.rows, p.count});
  call.Run(p);
}

void RbmExtendHistory(Call& call) {
  std::vector<History> histories = call.HistoryInput();
  Index batch = histories.size(), words = kUnknownSize, size = kUnknownSize;
  const float* entries = call.FloatInput("entries", {&words, &size});
  const Id* counts = call.IdInput("counts", {&batch}).Within(0, words).data;
  Require(std::accumulate(counts, counts + batch, Index{0}) == words,
          "counts must add up to the number of entries");
  for (Index i = 0; i < batch; entries += counts[i++] * size) {
    RequireEntrySize(histories[i], size);
    Require(Length(histories[i]) + counts[i] <= kLongestHistory,
            "a history may have 2,048 entries at most");
    histories[i] = Extended(histories[i], entries, counts[i], size);
  }
  call.HistoryOutput(std::move(histories));
}

void RbmCachedAttention(Call& call) {
  CachedAttention p{};
  p.queries = call.FloatInput("queries", {&p.rows, &p.size});
  const std::vector<History> histories = call.HistoryInput();
  const Index batch = histories.size(), most = std::numeric_limits<Id>::max();
  Index entry_size = 2 * p.size;
  const Id* owners = call.IdInput("owners", {&p.rows}).Within(0, batch - 1).data;
  p.positions = call.IdInput("positions", {&p.rows}).Within(0, most).data;
  const Id* visible = call.IdInput("visible", {&p.rows}).Within(1, most).data;
  p.offset_biases = call.FloatInput("offset_biases", {&p.bias_offsets, &p.heads});
  p.offset_vectors = call.FloatInput("offset_vectors", {&p.vector_offsets, &entry_size});
  Require(p.heads > 0 && p.size % p.heads == 0, "the heads must divide the size of a query");
  Require(p.bias_offsets % 2 && (p.vector_offsets % 2 || p.vector_offsets == 0),
          "offsets must reach as far either way");

  std::vector<const float*> entries;
  std::vector<Index> starts(batch), firsts(p.rows), counts(p.rows);
  for (Index i = 0; i < batch; ++i) {
    RequireEntrySize(histories[i], entry_size);
    starts[i] = entries.size();
    entries.resize(starts[i] + Length(histories[i]));
    for (const Link* link = histories[i].get(); link; link = link->earlier.get()) {
      const Index first = Length(link->earlier);
      for (Index at = first; at < link->length; ++at) {
        entries[starts[i] + at] = link->newest.data() + (at - first) * entry_size;
      }
    }
  }
  for (Index row = 0; row < p.rows; ++row) {
    firsts[row] = starts[owners[row]];
    counts[row] = std::min<Index>(visible[row], Length(histories[owners[row]]));
    Require(counts[row] > 0, "a query's history is empty");
    p.longest = std::max(p.longest, counts[row]);
  }
  p.entries = entries.data();
  p.firsts = firsts.data();
  p.counts = counts.data();
  p.mixed = call.FloatOutput({p.rows, p.size});
  call.Run(p);
}

}  // namespace rbm::ops
