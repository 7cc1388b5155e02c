#include "kernels/ops/ops.h"

namespace rbm::ops {
namespace {

Categorical ReadLogits(Call& call, const char* name) {
  Categorical p{};
  p.logits = call.FloatInput(name, {&p.rows, &p.classes});
  Require(p.classes > 0, "a distribution must have at least one class");
  return p;
}

// Fills choices [draws] on the host, with kNoId where the row is kNoId.
void Draw(Call& call, Categorical p, const Ids& rows, const float* uniforms, Id* choices) {
  p.draws = rows.size;
  p.tiles = (p.classes + Categorical::kTile - 1) / Categorical::kTile;
  p.draw_rows = call.ToDevice(rows);
  p.uniforms = uniforms;
  p.choices = call.Scratch<Id>(p.draws);
  p.peaks = call.Scratch<float>(p.rows);
  p.cumulative = call.Scratch<double>(p.rows * p.tiles);
  call.Run(p);
  call.ToHost(choices, p.choices, p.draws);
  for (Index draw = 0; draw < p.draws; ++draw) {
    Require(choices[draw] != kNoId || rows.data[draw] == kNoId,
            "cannot draw: the distribution is NaN, or a uniform is outside [0, 1)");
  }
}

}  // namespace

void RbmSampleCategorical(Call& call) {
  const Categorical p = ReadLogits(call, "logits");
  Index draws = kUnknownSize;
  const Ids rows = call.IdInput("rows", {&draws}).Within(0, p.rows - 1);
  const float* uniforms = call.FloatInput("uniforms", {&draws});
  Draw(call, p, rows, uniforms, call.IdOutput({draws}));
}

void RbmSampleMixture(Call& call) {
  const Categorical words = ReadLogits(call, "logits");
  Categorical source = ReadLogits(call, "log_attention");
  const Ids source_ids = call.IdInput("source_ids", {&source.rows, &source.classes})
                             .Within(0, words.classes + source.classes - 1);
  Index draws = kUnknownSize;
  const Ids rows = call.IdInput("rows", {&draws}).Within(0, source.rows - 1);
  const Ids logit_rows = call.IdInput("logit_rows", {&draws}).Within(kNoId, words.rows - 1);
  const float* uniforms = call.FloatInput("uniforms", {&draws});

  Id* ids = call.IdOutput({draws});
  Draw(call, words, logit_rows, uniforms, ids);

  std::vector<Id> copying(draws), positions(draws);
  for (Index i = 0; i < draws; ++i) copying[i] = ids[i] == kNoId ? rows.data[i] : kNoId;
  Draw(call, source, {rows.name, copying.data(), draws}, uniforms, positions.data());
  for (Index i = 0; i < draws; ++i) {
    if (copying[i] != kNoId) ids[i] = source_ids.data[copying[i] * source.classes + positions[i]];
  }
}

}  // namespace rbm::ops
