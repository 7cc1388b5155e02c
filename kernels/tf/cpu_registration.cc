// Registers the ops for the CPU, on TensorFlow's thread pool.
#include <algorithm>

#include "kernels/cpu/run.h"
#include "kernels/tf/op_kernel.h"
#include "tensorflow/core/platform/denormal.h"
#include "tensorflow/core/util/work_sharder.h"

namespace rbm {
namespace {

using tensorflow::port::ScopedFlushDenormal;

class CpuCall : public TensorFlowCall {
 public:
  using TensorFlowCall::TensorFlowCall;

  const Id* ToDevice(const ops::Ids& ids) override { return ids.data; }

  void ToHost(Id* host, const Id* device, Index count) override {
    std::copy_n(device, count, host);
  }

  void Run(const Problem& problem) override {
    // The pool's threads flush denormals. This one takes a share of the work, so it must too.
    const ScopedFlushDenormal flush;
    const auto* pool = context_->device()->tensorflow_cpu_worker_threads();
    cpu::Fastest()(problem, [pool](Index count, Index cycles_each, const cpu::Work& work) {
      tensorflow::Shard(pool->num_threads, pool->workers, count, cycles_each, work);
    });
  }
};

#define REGISTER(op) \
  REGISTER_KERNEL_BUILDER(Name(#op).Device(tensorflow::DEVICE_CPU), Kernel<CpuCall, ops::op>)

REGISTER(RbmAdditiveAttention);
REGISTER(RbmAdditiveAttentionGrad);
REGISTER(RbmLstmGates);
REGISTER(RbmLstmGatesGrad);
REGISTER(RbmCopyScatter);
REGISTER(RbmCopyScatterGrad);
REGISTER(RbmMixtureTopK);
REGISTER(RbmSampleCategorical);
REGISTER(RbmSampleMixture);
REGISTER(RbmAddProduct);
REGISTER(RbmInt8Product);
REGISTER(RbmChosenProduct);
REGISTER(RbmNormalize);
REGISTER(RbmSoftmaxTopK);
REGISTER(RbmExtendHistory);
REGISTER(RbmCachedAttention);

}  // namespace
}  // namespace rbm
