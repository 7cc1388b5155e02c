#include "kernels/ops/ops.h"

namespace rbm::ops {
namespace {

void ReadInputs(Call& call, AttentionInputs& p) {
  p.query = call.FloatInput("query", {&p.rows, &p.key_size});
  p.keys = call.FloatInput("keys", {&p.batch, &p.width, &p.key_size});
  p.values = call.FloatInput("values", {&p.batch, &p.width, &p.value_size});
  p.weight = call.FloatInput("weight", {&p.key_size});
  p.lengths = call.ToDevice(call.IdInput("lengths", {&p.batch}).Within(1, p.width));
  p.sentences = call.ToDevice(call.IdInput("sentences", {&p.rows}).Within(0, p.batch - 1));
}

}  // namespace

void RbmAdditiveAttention(Call& call) {
  Attention p{};
  ReadInputs(call, p);
  p.log_attention = call.FloatOutput({p.rows, p.width});
  p.context = call.FloatOutput({p.rows, p.value_size});
  call.Run(p);
}

void RbmAdditiveAttentionGrad(Call& call) {
  AttentionGradient p{};
  ReadInputs(call, p);
  p.log_attention = call.FloatInput("log_attention", {&p.rows, &p.width});
  p.d_log_attention = call.FloatInput("d_log_attention", {&p.rows, &p.width});
  p.d_context = call.FloatInput("d_context", {&p.rows, &p.value_size});
  p.d_query = call.FloatOutput({p.rows, p.key_size});
  p.d_keys = call.FloatOutput({p.batch, p.width, p.key_size});
  p.d_values = call.FloatOutput({p.batch, p.width, p.value_size});
  p.d_weight = call.FloatOutput({p.key_size});
  p.d_energies = call.Scratch<float>(p.rows * p.width);
  p.weight_terms = call.Scratch<float>(p.rows * p.key_size);
  call.Run(p);
}

}  // namespace rbm::ops
