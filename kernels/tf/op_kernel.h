// Runs an op from kernels/ops/ on TensorFlow's tensors.
#pragma once

#include <exception>
#include <stdexcept>

#include "kernels/ops/ops.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/variant.h"
#include "tensorflow/core/framework/variant_encode_decode.h"

namespace rbm {

// A history as an element of a variant tensor, which a search gathers like any other state.
struct HeldHistory {
  ops::History history;

  std::string TypeName() const { return "rbm::HeldHistory"; }
  // It lasts for one call of a graph, so it is never stored or sent.
  void Encode(tensorflow::VariantTensorData*) const {}
  bool Decode(const tensorflow::VariantTensorData&) { return false; }
};

// All of a call that does not depend on the device.
class TensorFlowCall : public ops::Call {
 public:
  explicit TensorFlowCall(tensorflow::OpKernelContext* context) : context_(context) {}

  float* FloatOutput(const ops::Shape& shape) override {
    return static_cast<float*>(NextOutput(shape));
  }
  Id* IdOutput(const ops::Shape& shape) override { return static_cast<Id*>(NextOutput(shape)); }

  // Any other variant is an empty history.
  std::vector<ops::History> HistoryInput() override {
    const auto variants = context_->input(inputs_read_++).flat<tensorflow::Variant>();
    std::vector<ops::History> histories(variants.size());
    for (Index i = 0; i < variants.size(); ++i) {
      if (const auto* held = variants(i).get<HeldHistory>()) histories[i] = held->history;
    }
    return histories;
  }

  void HistoryOutput(std::vector<ops::History> histories) override {
    const Index count = histories.size();
    auto* variants = static_cast<tensorflow::Variant*>(NextOutput({count}));
    for (Index i = 0; i < count; ++i) variants[i] = HeldHistory{std::move(histories[i])};
  }

 protected:
  Input NextInput() override {
    const tensorflow::Tensor& tensor = context_->input(inputs_read_++);
    const auto sizes = tensor.shape().dim_sizes();
    return {tensor.data(), ops::Shape(sizes.begin(), sizes.end())};
  }

  void* Allocate(Index bytes) override {
    tensorflow::Tensor& tensor = scratch_.emplace_back();
    Check(context_->allocate_temp(tensorflow::DT_UINT8, ToTensorShape({bytes}), &tensor));
    return tensor.data();
  }

  tensorflow::OpKernelContext* const context_;

 private:
  static void Check(const absl::Status& status) {
    if (!status.ok()) throw status;
  }

  static tensorflow::TensorShape ToTensorShape(const ops::Shape& sizes) {
    tensorflow::TensorShape shape;
    Check(tensorflow::TensorShape::BuildTensorShape(sizes, &shape));
    return shape;
  }

  void* NextOutput(const ops::Shape& shape) {
    tensorflow::Tensor* tensor = nullptr;
    Check(context_->allocate_output(outputs_made_++, ToTensorShape(shape), &tensor));
    return tensor->data();
  }

  int inputs_read_ = 0;
  int outputs_made_ = 0;
  std::vector<tensorflow::Tensor> scratch_;
};

// TensorFlow expects a status, so no exception gets past here.
template <class DeviceCall, ops::Op op>
class Kernel : public tensorflow::OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(tensorflow::OpKernelContext* context) override {
    try {
      DeviceCall call(context);
      op(call);
    } catch (const absl::Status& status) {
      context->SetStatus(status);
    } catch (const std::invalid_argument& error) {
      context->SetStatus(absl::InvalidArgumentError(error.what()));
    } catch (const std::exception& error) {
      context->SetStatus(absl::InternalError(error.what()));
    }
  }
};

}  // namespace rbm
