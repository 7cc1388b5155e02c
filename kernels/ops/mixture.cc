#include "kernels/ops/ops.h"

namespace rbm::ops {
namespace {

void ReadInputs(Call& call, MixtureInputs& p) {
  p.logits = call.FloatInput("logits", {&p.rows, &p.vocabulary});
  Require(p.vocabulary > 0, "logits must have at least one column");
  p.switches = call.FloatInput("switch", {&p.rows});
  p.log_attention = call.FloatInput("log_attention", {&p.rows, &p.width});
  p.extended = p.vocabulary + p.width;
  const Ids source_ids = call.IdInput("source_ids", {&p.rows, &p.width});
  p.source_ids = call.ToDevice(source_ids.Within(0, p.extended - 1));
}

}  // namespace

void RbmCopyScatter(Call& call) {
  CopyScatter p{};
  ReadInputs(call, p);
  p.log_probs = call.FloatOutput({p.rows, p.extended});
  call.Run(p);
}

void RbmCopyScatterGrad(Call& call) {
  CopyScatterGradient p{};
  ReadInputs(call, p);
  p.log_probs = call.FloatInput("log_probs", {&p.rows, &p.extended});
  p.d_log_probs = call.FloatInput("d_log_probs", {&p.rows, &p.extended});
  p.d_logits = call.FloatOutput({p.rows, p.vocabulary});
  p.d_switches = call.FloatOutput({p.rows});
  p.d_log_attention = call.FloatOutput({p.rows, p.width});
  call.Run(p);
}

void RbmMixtureTopK(Call& call) {
  MixtureTopK p{};
  ReadInputs(call, p);
  p.count = *call.IdInput("count", {}).Within(0, p.extended).data;
  p.banned = *call.IdInput("banned", {}).Within(kNoId, p.extended - 1).data;
  p.log_probs = call.FloatOutput({p.rows, p.count});
  p.ids = call.Scratch<Id>(p.rows * p.count);
  p.mixture = call.Scratch<float>(p.rows * p.extended);
  call.Run(p);
  call.ToHost(call.IdOutput({p.rows, p.count}), p.ids, p.rows * p.count);
}

}  // namespace rbm::ops
