#include <vector>

#include "kernels/cuda/attention.cuh"
#include "kernels/cuda/categorical.cuh"
#include "kernels/cuda/copy_scatter.cuh"
#include "kernels/cuda/lstm_gates.cuh"
#include "kernels/cuda/run.h"
#include "kernels/cuda/top_k.cuh"

namespace rbm::cuda {

inline void Solve(const OnlyForCpu&, Stream) {
  throw std::logic_error("on a GPU, this is left to TensorFlow's own kernels");
}

void Run(const Problem& problem, Stream stream) {
  std::visit([stream](const auto& p) { Solve(p, stream); }, problem);
}

void ToDevice(Id* device, const Id* host, Index count, Stream stream) {
  if (count == 0) return;
  // CUDA reads pageable memory before it returns. `host` may be pinned, and be read much later.
  const std::vector<Id> pageable(host, host + count);
  Check(
      cudaMemcpyAsync(device, pageable.data(), count * sizeof(Id), cudaMemcpyHostToDevice, stream));
}

void ToHost(Id* host, const Id* device, Index count, Stream stream) {
  if (count == 0) return;
  Check(cudaMemcpyAsync(host, device, count * sizeof(Id), cudaMemcpyDeviceToHost, stream));
  Check(cudaStreamSynchronize(stream));
}

}  // namespace rbm::cuda
