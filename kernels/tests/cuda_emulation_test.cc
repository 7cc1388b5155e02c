// Checks the CUDA kernels' logic against float64 without a GPU: see emulation/cuda_runtime.h.
#include "kernels/cuda/run.cu"
#include "kernels/tests/host_device.h"

int main() {
  const auto emulated_gpu = [](bool is_backwards) {
    return rbm::tests::HostDevice([is_backwards](const rbm::Problem& problem) {
      emulation::is_backwards = is_backwards;
      rbm::cuda::Run(problem, nullptr);
    });
  };
  const bool passed = CheckAllCases(rbm::tests::MakeCases, emulated_gpu(false), emulated_gpu(true));
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
