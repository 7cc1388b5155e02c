// Registers the ops for the GPU, on TensorFlow's stream. Compiling it needs no CUDA headers.
#include "kernels/cuda/run.h"
#include "kernels/tf/op_kernel.h"
#include "xla/stream_executor/stream.h"

namespace rbm {
namespace {

class GpuCall : public TensorFlowCall {
 public:
  using TensorFlowCall::TensorFlowCall;

  const Id* ToDevice(const ops::Ids& ids) override {
    Id* device = Scratch<Id>(ids.size);
    cuda::ToDevice(device, ids.data, ids.size, Stream());
    return device;
  }

  void ToHost(Id* host, const Id* device, Index count) override {
    cuda::ToHost(host, device, count, Stream());
  }

  void Run(const Problem& problem) override { cuda::Run(problem, Stream()); }

 private:
  cuda::Stream Stream() const {
    const auto* stream = context_->op_device_context()->stream();
    return static_cast<cuda::Stream>(stream->platform_specific_handle().stream);
  }
};

// Every integer input and output must be named: ops::Call expects them on the host.
#define REGISTER(op, on_host)                                               \
  REGISTER_KERNEL_BUILDER(Name(#op).Device(tensorflow::DEVICE_GPU) on_host, \
                          Kernel<GpuCall, ops::op>)
#define HOST(name) .HostMemory(#name)

// clang-format off
REGISTER(RbmAdditiveAttention, HOST(lengths) HOST(sentences));
REGISTER(RbmAdditiveAttentionGrad, HOST(lengths) HOST(sentences));
REGISTER(RbmLstmGates, );
REGISTER(RbmLstmGatesGrad, );
REGISTER(RbmCopyScatter, HOST(source_ids));
REGISTER(RbmCopyScatterGrad, HOST(source_ids));
REGISTER(RbmMixtureTopK, HOST(source_ids) HOST(count) HOST(banned) HOST(ids));
REGISTER(RbmSampleCategorical, HOST(rows) HOST(ids));
REGISTER(RbmSampleMixture, HOST(source_ids) HOST(rows) HOST(logit_rows) HOST(ids));
// clang-format on

}  // namespace
}  // namespace rbm
