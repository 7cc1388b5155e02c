// The ops in float64, written to be read, and sharing no arithmetic with the kernels.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "kernels/tests/case.h"

namespace rbm::tests {
namespace {

using Cases = std::vector<Case>;
using Row = std::vector<double>;

class Random {
 public:
  Array Floats(const ops::Shape& shape, float spread) {
    Array array(shape);
    std::normal_distribution<float> normal(0, spread);
    for (double& value : array.values) value = normal(engine_);
    return array;
  }

  Array Integers(const ops::Shape& shape, Index low, Index high) {
    Array array(shape, true);
    for (double& value : array.values) value = low + Index(engine_() % (high - low + 1));
    return array;
  }

  float Uniform() { return (engine_() >> 8) * 0x1p-24f; }

 private:
  std::mt19937 engine_{0};
};

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// Of the first `count` columns of a matrix's row.
Row Softmax(const Array& matrix, Index row, Index count) {
  const auto first = matrix.values.begin() + row * matrix.shape[1];
  Row probs(first, first + count);
  for (double& prob : probs) prob = std::exp(prob);
  const double total = std::accumulate(probs.begin(), probs.end(), 0.0);
  for (double& prob : probs) prob /= total;
  return probs;
}

double LogOrLogZero(double prob) { return prob > 0 ? std::log(prob) : kLogZero; }

void AddAttention(const Scale& s, Random& random, Cases& cases) {
  const Index value_size = s.size + 2;
  const Array query = random.Floats({s.rows, s.size}, 1);
  const Array keys = random.Floats({s.batch, s.width, s.size}, 1);
  const Array values = random.Floats({s.batch, s.width, value_size}, 1);
  const Array weight = random.Floats({s.size}, 2 / std::sqrt(s.size));
  const Array lengths = random.Integers({s.batch}, s.is_padded ? 1 : s.width, s.width);
  const Array sentences = random.Integers({s.rows}, 0, s.batch - 1);
  const Array d_log_attention = random.Floats({s.rows, s.width}, 1);
  const Array d_context = random.Floats({s.rows, value_size}, 1 / std::sqrt(value_size));
  Array energies({s.rows, s.width}), log_attention({s.rows, s.width}), context(d_context.shape);
  Array d_query(query.shape), d_keys(keys.shape), d_values(values.shape), d_weight(weight.shape);

  for (Index row = 0; row < s.rows; ++row) {
    const Index length = lengths[sentences[row]], first = sentences[row] * s.width;
    const auto tanh = [&](Index i, Index k) {
      return std::tanh(keys[(first + i) * s.size + k] + query[row * s.size + k]);
    };
    for (Index i = 0; i < length; ++i) {
      for (Index k = 0; k < s.size; ++k) energies[row * s.width + i] += weight[k] * tanh(i, k);
    }
    Row attention = Softmax(energies, row, length), d_log(s.width);
    attention.resize(s.width);
    for (Index i = 0; i < s.width; ++i) {
      log_attention[row * s.width + i] = LogOrLogZero(attention[i]);
      d_log[i] = d_log_attention[row * s.width + i];
      for (Index k = 0; k < value_size; ++k) {
        const Index value = (first + i) * value_size + k, out = row * value_size + k;
        context[out] += attention[i] * values[value];
        d_values[value] += attention[i] * d_context[out];
        d_log[i] += attention[i] * values[value] * d_context[out];
      }
    }
    const double total = std::accumulate(d_log.begin(), d_log.end(), 0.0);
    for (Index i = 0; i < length; ++i) {
      const double d_energy = d_log[i] - attention[i] * total;
      for (Index k = 0; k < s.size; ++k) {
        const double t = tanh(i, k), d_sum = d_energy * weight[k] * (1 - t * t);
        d_query[row * s.size + k] += d_sum;
        d_keys[(first + i) * s.size + k] += d_sum;
        d_weight[k] += d_energy * t;
      }
    }
  }
  std::vector<Array> inputs = {query, keys, values, weight, lengths, sentences};
  cases.push_back({"attention", ops::RbmAdditiveAttention, inputs, {log_attention, context}});
  inputs.insert(inputs.end(), {log_attention, d_log_attention, d_context});
  cases.push_back({"attention gradient",
                   ops::RbmAdditiveAttentionGrad,
                   inputs,
                   {d_query, d_keys, d_values, d_weight}});
}

void AddLstm(const Scale& s, Random& random, Cases& cases) {
  const Array gates = random.Floats({s.rows, 4 * s.size}, 3);
  const Array cell = random.Floats({s.rows, s.size}, 2);
  const Array d_new_cell = random.Floats(cell.shape, 1), d_hidden = random.Floats(cell.shape, 1);
  Array new_cell(cell.shape), hidden(cell.shape), d_gates(gates.shape), d_cell(cell.shape);
  for (Index n = 0; n < s.rows * s.size; ++n) {
    const auto gate = [&](Index which) { return (n / s.size * 4 + which) * s.size + n % s.size; };
    const double i = Sigmoid(gates[gate(0)]), f = Sigmoid(gates[gate(1)]);
    const double g = std::tanh(gates[gate(2)]), o = Sigmoid(gates[gate(3)]);
    new_cell[n] = f * cell[n] + i * g;
    hidden[n] = o * std::tanh(new_cell[n]);
    const double d = d_new_cell[n] + d_hidden[n] * o / std::pow(std::cosh(new_cell[n]), 2);
    d_gates[gate(0)] = d * g * i * (1 - i);
    d_gates[gate(1)] = d * cell[n] * f * (1 - f);
    d_gates[gate(2)] = d * i * (1 - g * g);
    d_gates[gate(3)] = d_hidden[n] * hidden[n] * (1 - o);
    d_cell[n] = d * f;
  }
  cases.push_back({"lstm gates", ops::RbmLstmGates, {gates, cell}, {new_cell, hidden}});
  cases.push_back({"lstm gates gradient",
                   ops::RbmLstmGatesGrad,
                   {gates, cell, d_new_cell, d_hidden},
                   {d_gates, d_cell}});
}

Array Scalar(Index value) {
  Array scalar({}, true);
  scalar[0] = value;
  return scalar;
}

Case TopK(std::vector<Array> inputs, const Array& log_probs, Index count) {
  const Index rows = log_probs.shape[0], extended = log_probs.shape[1];
  const Index banned = inputs[0].shape[1] > count ? 1 : kNoId;
  Array best({rows, count}), ids({rows, count}, true);
  for (Index row = 0; row < rows; ++row) {
    const auto value = [&](Index id) {
      return log_probs[row * extended + id] + (id == banned ? kLogZero : 0);
    };
    std::vector<Index> order(extended);
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + count, order.end(),
                      [&](Index a, Index b) { return value(a) > value(b); });
    for (Index i = 0; i < count; ++i) {
      best[row * count + i] = value(order[i]);
      ids[row * count + i] = order[i];
    }
  }
  inputs.insert(inputs.end(), {Scalar(count), Scalar(banned)});
  return {"mixture top-k", ops::RbmMixtureTopK, inputs, {best, ids}};
}

void AddMixture(const Scale& s, Random& random, Cases& cases) {
  const Index extended = s.vocabulary + s.width;
  const Array logits = random.Floats({s.rows, s.vocabulary}, 3);
  const Array switches = random.Floats({s.rows}, 2);
  const Array log_attention = random.Floats({s.rows, s.width}, 1);
  // So few ids, on both sides of the vocabulary's end, that they repeat.
  const Array source_ids = random.Integers({s.rows, s.width}, std::max<Index>(s.vocabulary - 3, 0),
                                           s.vocabulary + s.width / 2);
  Array d_log_probs = random.Floats({s.rows, extended}, 1), log_probs(d_log_probs.shape);
  Array d_logits(logits.shape), d_switches(switches.shape), d_log_attention(log_attention.shape);

  for (Index row = 0; row < s.rows; ++row) {
    const double q = Sigmoid(switches[row]);
    Row generated = Softmax(logits, row, s.vocabulary), copied(extended), d_probs(extended);
    generated.resize(extended);
    for (Index i = row * s.width; i < (row + 1) * s.width; ++i) {
      copied[source_ids[i]] += std::exp(log_attention[i]);
    }
    double mean = 0;
    for (Index id = 0; id < extended; ++id) {
      const double prob = q * generated[id] + (1 - q) * copied[id];
      log_probs[row * extended + id] = LogOrLogZero(prob);
      if (prob == 0) d_log_probs[row * extended + id] = 0;
      d_probs[id] = prob > 0 ? d_log_probs[row * extended + id] / prob : 0;
      d_switches[row] += d_probs[id] * (generated[id] - copied[id]) * q * (1 - q);
      mean += d_probs[id] * generated[id];
    }
    for (Index id = 0; id < s.vocabulary; ++id) {
      d_logits[row * s.vocabulary + id] = q * generated[id] * (d_probs[id] - mean);
    }
    for (Index i = row * s.width; i < (row + 1) * s.width; ++i) {
      d_log_attention[i] = d_probs[source_ids[i]] * (1 - q) * std::exp(log_attention[i]);
    }
  }
  std::vector<Array> inputs = {logits, switches, log_attention, source_ids};
  cases.push_back({"copy scatter", ops::RbmCopyScatter, inputs, {log_probs}});
  cases.push_back(TopK(inputs, log_probs, std::min<Index>(s.vocabulary, 5)));
  inputs.insert(inputs.end(), {log_probs, d_log_probs});
  cases.push_back({"copy scatter gradient",
                   ops::RbmCopyScatterGrad,
                   inputs,
                   {d_logits, d_switches, d_log_attention}});
}

// Sets `uniform` far enough from any boundary that rounding cannot change the class it returns.
Index Draw(const Array& logits, Index row, Random& random, double& uniform) {
  Row cumulative = Softmax(logits, row, logits.shape[1]);
  std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
  const auto find = [&](double mass) {
    return std::upper_bound(cumulative.begin(), cumulative.end(), mass) - cumulative.begin();
  };
  do uniform = random.Uniform();
  while (find(uniform - 1e-5) != find(uniform + 1e-5));
  return find(uniform);
}

void AddSampling(const Scale& s, Random& random, Cases& cases) {
  Array logits = random.Floats({s.rows, s.vocabulary}, 3);
  for (Index n = 0; n < s.rows * s.vocabulary; ++n) {
    if (n % s.vocabulary % 3 == 1) logits[n] = kLogZero;
  }
  const Array log_attention = random.Floats({s.rows, s.width}, 1);
  const Array source_ids = random.Integers({s.rows, s.width}, 0, s.vocabulary + s.width - 1);
  const Array rows = random.Integers({s.draws}, 0, s.rows - 1);
  Array logit_rows = random.Integers({s.draws}, 0, s.rows - 1);
  Array uniforms({s.draws}), ids({s.draws}, true);

  for (Index d = 0; d < s.draws; ++d) ids[d] = Draw(logits, rows[d], random, uniforms[d]);
  cases.push_back({"categorical", ops::RbmSampleCategorical, {logits, rows, uniforms}, {ids}});

  for (Index d = 0; d < s.draws; ++d) {
    if (d % 2) {
      logit_rows[d] = kNoId;
      ids[d] = source_ids[rows[d] * s.width + Draw(log_attention, rows[d], random, uniforms[d])];
    } else {
      ids[d] = Draw(logits, logit_rows[d], random, uniforms[d]);
    }
  }
  cases.push_back({"mixture sampling",
                   ops::RbmSampleMixture,
                   {logits, log_attention, source_ids, rows, logit_rows, uniforms},
                   {ids}});
}

Case Product(const char* name, Index start_rows, Index rows, const Scale& s, Random& random) {
  const Array start = random.Floats({start_rows, s.width}, 1);
  const Array left = random.Floats({rows, s.size}, 1);
  const Array right = random.Floats({s.size, s.width}, 1);
  Array sum({rows, s.width});
  for (Index n = 0; n < rows * s.width; ++n) {
    sum[n] = start[n % (start_rows * s.width)];
    for (Index k = 0; k < s.size; ++k) {
      sum[n] += left[n / s.width * s.size + k] * right[k * s.width + n % s.width];
    }
  }
  return {name, ops::RbmAddProduct, {start, left, right}, {sum}};
}

Array Scalar(double value, bool is_integer) {
  Array scalar({}, is_integer);
  scalar[0] = value;
  return scalar;
}

double Activated(Activation activation, double x) {
  const double cubic = std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x);
  const double results[] = {x, std::max(x, 0.0), x * (1 + std::erf(x / std::sqrt(2))) / 2,
                            x * (1 + std::tanh(cubic)) / 2, x * Sigmoid(x)};
  return results[static_cast<int>(activation)];
}

// Each row of `left` is 256 even levels, so that quantising loses nothing. The first row is nearly
// all at the top level and the first two columns are at their bounds: the worst case for overflow.
Case ByteProduct(Activation activation, Index rows, const Scale& s, Random& random) {
  const Index depth = s.size + 1, quads = (depth + 15) / 16 * 4, panels = (s.width + 15) / 16;
  const Index start_rows = activation == Activation::kRelu ? rows : 1;
  const Array start = random.Floats({start_rows, s.width}, 1);
  const Array scales = random.Floats({16 * panels}, 1e-3);
  Array left = random.Integers({rows, depth}, -100, 155), totals({16 * panels}, true);
  std::fill_n(left.values.begin(), rows ? depth : 0, 155);
  for (Index row = 0; row < rows; ++row) left[row * depth] = -100, left[row * depth + 1] = 155;
  for (double& value : left.values) value /= 64;
  Array right = random.Integers({panels, quads, 16, 4}, -16, 16), outputs({rows, s.width});
  left.is_integer = false, right.is_bytes = true;
  const auto weight = [&](Index k, Index column) -> double& {
    return right[((column / 16 * quads + k / 4) * 16 + column % 16) * 4 + k % 4];
  };
  for (Index column = 0; column < 16 * panels; ++column) {
    for (Index k = 0; k < 4 * quads; ++k) {
      if (column < 2) weight(k, column) = column ? -16 : 16;
      if (k >= depth) weight(k, column) = 0;
      totals[column] += weight(k, column);
    }
  }
  for (Index n = 0; n < rows * s.width; ++n) {
    double sum = 0;
    for (Index k = 0; k < depth; ++k) sum += left[n / s.width * depth + k] * weight(k, n % s.width);
    outputs[n] =
        Activated(activation, start[n % (start_rows * s.width)] + sum * scales[n % s.width]);
  }
  const Array code = Scalar(static_cast<int>(activation), true);
  return {
      "int8 product", ops::RbmInt8Product, {start, left, right, scales, totals, code}, {outputs}};
}

// Two heads, with biases that reach 2 places and vectors that reach 3.
Case AttentionToHistory(Index head_size, Index vector_offsets, const Scale& s, Random& random) {
  const Index size = 2 * head_size;
  const Array queries = random.Floats({s.rows, size}, 1 / std::sqrt(head_size));
  const Array entries = random.Floats({s.batch, s.width, 2 * size}, 1);
  const Array owners = random.Integers({s.rows}, 0, s.batch - 1);
  const Array positions = random.Integers({s.rows}, 0, s.width - 1);
  const Array visible = random.Integers({s.rows}, 1, s.width + 2);
  const Array biases = random.Floats({5, 2}, 1);
  const Array vectors = random.Floats({vector_offsets, 2 * size}, 0.1);
  Array mixed({s.rows, size});
  for (Index n = 0; n < 2 * s.rows; ++n) {
    const Index row = n / 2, first = n % 2 * head_size;
    const Index count = std::min<Index>(visible[row], s.width);
    const auto entry = [&](Index j, Index k) {
      return entries[(owners[row] * s.width + j) * 2 * size + k];
    };
    Array scores({1, count});
    for (Index j = 0; j < count; ++j) {
      const Index offset = j - positions[row],
                  at = (3 + std::clamp<Index>(offset, -3, 3)) * 2 * size;
      scores[j] = biases[(2 + std::clamp<Index>(offset, -2, 2)) * 2 + n % 2];
      for (Index k = first; k < first + head_size; ++k) {
        const double query = queries[row * size + k];
        scores[j] += query * entry(j, k);
        if (vector_offsets)
          scores[j] += query * vectors[at + k] + vectors[at + size + k] * entry(j, k);
      }
    }
    const Row weights = Softmax(scores, 0, count);
    for (Index k = first; k < first + head_size; ++k) {
      for (Index j = 0; j < count; ++j) mixed[row * size + k] += weights[j] * entry(j, size + k);
    }
  }
  return {"cached attention",
          ops::RbmCachedAttention,
          {queries, entries, owners, positions, visible, biases, vectors},
          {mixed}};
}

}  // namespace

Cases MakeCases(const Scale& scale) {
  Random random;
  Cases cases;
  for (auto add : {AddAttention, AddLstm, AddMixture, AddSampling}) add(scale, random, cases);
  return cases;
}

Cases MakeCpuCases(const Scale& scale) {
  Random random;
  Cases cases = MakeCases(scale);
  for (Index rows : {scale.rows, 2 * scale.rows, 43 * scale.rows}) {
    cases.push_back(Product("bias + product", 1, rows, scale, random));
    cases.push_back(Product("matrix + product", rows, rows, scale, random));
  }
  for (Index head_size : {11, 64}) {
    for (Index offsets : {0, 7})
      cases.push_back(AttentionToHistory(head_size, offsets, scale, random));
  }
  for (const Case& test : MakeInt8Cases(scale)) cases.push_back(test);
  return cases;
}

Cases MakeInt8Cases(const Scale& scale) {
  Random random;
  Cases cases;
  for (int i = 0; i < static_cast<int>(Activation::kCount); ++i) {
    cases.push_back(ByteProduct(Activation{i}, (1 + 7 * i) * scale.rows, scale, random));
  }
  return cases;
}

}  // namespace rbm::tests
