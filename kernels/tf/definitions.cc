// The ops' signatures. Shape functions only pass static sizes on; the checks are in kernels/ops/.
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/shape_inference.h"

namespace rbm {
namespace {

using tensorflow::shape_inference::DimensionHandle;
using tensorflow::shape_inference::InferenceContext;
using tensorflow::shape_inference::ShapeHandle;

// The size along an axis of an input, or unknown if it has no such axis.
DimensionHandle Size(InferenceContext* c, int input, int axis) {
  return c->Rank(c->input(input)) > axis ? c->Dim(c->input(input), axis) : c->UnknownDim();
}

// Of two sizes that must be equal, the one that is known.
DimensionHandle Either(InferenceContext* c, DimensionHandle a, DimensionHandle b) {
  return c->ValueKnown(a) ? a : b;
}

// The gradients of the first inputs, in their order.
absl::Status GradientShapes(InferenceContext* c) {
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->input(i));
  return absl::OkStatus();
}

absl::Status LikeFirstInput(InferenceContext* c) {
  c->set_output(0, c->input(0));
  return absl::OkStatus();
}

// One id for each uniform, which is the last input; the one before has a row for each.
absl::Status DrawShape(InferenceContext* c) {
  const int last = c->num_inputs() - 1;
  c->set_output(0, c->Vector(Either(c, Size(c, last, 0), Size(c, last - 1, 0))));
  return absl::OkStatus();
}

#define ATTENTION_INPUTS       \
  Input("query: float")        \
      .Input("keys: float")    \
      .Input("values: float")  \
      .Input("weight: float")  \
      .Input("lengths: int32") \
      .Input("sentences: int32")

REGISTER_OP("RbmAdditiveAttention")
    .ATTENTION_INPUTS.Output("log_attention: float")
    .Output("context: float")
    .SetShapeFn([](InferenceContext* c) {
      const DimensionHandle rows = Either(c, Size(c, 0, 0), Size(c, 5, 0));
      c->set_output(0, c->Matrix(rows, Either(c, Size(c, 1, 1), Size(c, 2, 1))));
      c->set_output(1, c->Matrix(rows, Size(c, 2, 2)));
      return absl::OkStatus();
    });

REGISTER_OP("RbmAdditiveAttentionGrad")
    .ATTENTION_INPUTS.Input("log_attention: float")
    .Input("d_log_attention: float")
    .Input("d_context: float")
    .Output("d_query: float")
    .Output("d_keys: float")
    .Output("d_values: float")
    .Output("d_weight: float")
    .SetShapeFn(GradientShapes);

REGISTER_OP("RbmLstmGates")
    .Input("gates: float")
    .Input("cell: float")
    .Output("new_cell: float")
    .Output("hidden: float")
    .SetShapeFn([](InferenceContext* c) {
      DimensionHandle quarter;
      TF_RETURN_IF_ERROR(c->Divide(Size(c, 0, 1), 4, /*evenly_divisible=*/false, &quarter));
      const ShapeHandle shape =
          c->Matrix(Either(c, Size(c, 1, 0), Size(c, 0, 0)), Either(c, Size(c, 1, 1), quarter));
      c->set_output(0, shape);
      c->set_output(1, shape);
      return absl::OkStatus();
    });

REGISTER_OP("RbmLstmGatesGrad")
    .Input("gates: float")
    .Input("cell: float")
    .Input("d_new_cell: float")
    .Input("d_hidden: float")
    .Output("d_gates: float")
    .Output("d_cell: float")
    .SetShapeFn(GradientShapes);

#define MIXTURE_INPUTS               \
  Input("logits: float")             \
      .Input("switch: float")        \
      .Input("log_attention: float") \
      .Input("source_ids: int32")

DimensionHandle MixtureRows(InferenceContext* c) { return Either(c, Size(c, 0, 0), Size(c, 3, 0)); }

REGISTER_OP("RbmCopyScatter")
    .MIXTURE_INPUTS.Output("log_probs: float")
    .SetShapeFn([](InferenceContext* c) {
      DimensionHandle extended;
      TF_RETURN_IF_ERROR(c->Add(Size(c, 0, 1), Either(c, Size(c, 2, 1), Size(c, 3, 1)), &extended));
      c->set_output(0, c->Matrix(MixtureRows(c), extended));
      return absl::OkStatus();
    });

REGISTER_OP("RbmCopyScatterGrad")
    .MIXTURE_INPUTS.Input("log_probs: float")
    .Input("d_log_probs: float")
    .Output("d_logits: float")
    .Output("d_switch: float")
    .Output("d_log_attention: float")
    .SetShapeFn(GradientShapes);

REGISTER_OP("RbmMixtureTopK")
    .MIXTURE_INPUTS.Input("count: int32")
    .Input("banned: int32")
    .Output("log_probs: float")
    .Output("ids: int32")
    .SetShapeFn([](InferenceContext* c) {
      DimensionHandle count;
      TF_RETURN_IF_ERROR(c->MakeDimForScalarInput(4, &count));
      const ShapeHandle shape = c->Matrix(MixtureRows(c), count);
      c->set_output(0, shape);
      c->set_output(1, shape);
      return absl::OkStatus();
    });

REGISTER_OP("RbmSampleCategorical")
    .Input("logits: float")
    .Input("rows: int32")
    .Input("uniforms: float")
    .Output("ids: int32")
    .SetShapeFn(DrawShape);

REGISTER_OP("RbmSampleMixture")
    .Input("logits: float")
    .Input("log_attention: float")
    .Input("source_ids: int32")
    .Input("rows: int32")
    .Input("logit_rows: int32")
    .Input("uniforms: float")
    .Output("ids: int32")
    .SetShapeFn(DrawShape);

REGISTER_OP("RbmAddProduct")
    .Input("start: float")
    .Input("left: float")
    .Input("right: float")
    .Output("sum: float")
    .SetShapeFn([](InferenceContext* c) {
      c->set_output(0, c->Matrix(Size(c, 1, 0), Either(c, Size(c, 2, 1), Size(c, 0, 1))));
      return absl::OkStatus();
    });

REGISTER_OP("RbmInt8Product")
    .Input("start: float")
    .Input("left: float")
    .Input("right: int8")
    .Input("scales: float")
    .Input("totals: int32")
    .Input("activation: int32")
    .Output("outputs: float")
    .SetShapeFn([](InferenceContext* c) {
      c->set_output(0, c->Matrix(Size(c, 1, 0), Size(c, 0, 1)));
      return absl::OkStatus();
    });

REGISTER_OP("RbmChosenProduct")
    .Input("left: float")
    .Input("table: int8")
    .Input("ids: int32")
    .Output("products: float")
    .SetShapeFn([](InferenceContext* c) {
      c->set_output(0, c->input(2));
      return absl::OkStatus();
    });

REGISTER_OP("RbmNormalize")
    .Input("inputs: float")
    .Input("scale: float")
    .Input("bias: float")
    .Input("epsilon: float")
    .Output("outputs: float")
    .SetShapeFn(LikeFirstInput);

REGISTER_OP("RbmSoftmaxTopK")
    .Input("logits: float")
    .Input("count: int32")
    .Output("log_probs: float")
    .Output("ids: int32")
    .SetShapeFn([](InferenceContext* c) {
      for (int i : {0, 1}) c->set_output(i, c->Matrix(Size(c, 0, 0), c->UnknownDim()));
      return absl::OkStatus();
    });

REGISTER_OP("RbmExtendHistory")
    .Input("histories: variant")
    .Input("entries: float")
    .Input("counts: int32")
    .Output("extended: variant")
    .SetShapeFn(LikeFirstInput);

REGISTER_OP("RbmCachedAttention")
    .Input("queries: float")
    .Input("histories: variant")
    .Input("owners: int32")
    .Input("positions: int32")
    .Input("visible: int32")
    .Input("offset_biases: float")
    .Input("offset_vectors: float")
    .Output("mixed: float")
    .SetShapeFn(LikeFirstInput);

}  // namespace
}  // namespace rbm
