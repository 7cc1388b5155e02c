// Checks each CUDA kernel against float64, then times it against the memory-bandwidth floor.
// It needs nvcc and nothing else; docs/kernels.md gives the command.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/run.h"
#include "kernels/tests/trial.h"

namespace rbm::tests {
namespace {

using cuda::Check;

constexpr int kNoGpu = 2;
constexpr Index kFlushBytes = Index{1} << 29;  // far more than any GPU's cache

class Gpu : public Device {
 public:
  std::shared_ptr<void> Allocate(Index bytes) override {
    void* data = nullptr;
    Check(cudaMalloc(&data, bytes));
    return {data, cudaFree};
  }
  void Copy(void* to, const void* from, Index bytes) override {
    Check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  }
  void Run(const Problem& problem) override { cuda::Run(problem, nullptr); }
};

// Times work that starts with a cold cache, as the floor assumes.
class Stopwatch {
 public:
  explicit Stopwatch(Gpu& gpu) : from_(gpu.Allocate(kFlushBytes)), to_(gpu.Allocate(kFlushBytes)) {
    Check(cudaEventCreate(&start_));
    Check(cudaEventCreate(&stop_));
    bytes_per_second_ = 2 * kFlushBytes / MedianSeconds([this] { Flush(); });
  }
  ~Stopwatch() {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }

  // Read plus written, by a plain copy.
  double bytes_per_second() const { return bytes_per_second_; }

  template <class Work>
  double MedianSeconds(Work work) {
    std::vector<float> milliseconds(21);
    for (float& each : milliseconds) {
      Flush();
      Check(cudaEventRecord(start_));
      work();
      Check(cudaEventRecord(stop_));
      Check(cudaEventSynchronize(stop_));
      Check(cudaEventElapsedTime(&each, start_, stop_));
    }
    std::sort(milliseconds.begin(), milliseconds.end());
    return milliseconds[milliseconds.size() / 2] / 1000;
  }

 private:
  void Flush() {
    Check(cudaMemcpyAsync(to_.get(), from_.get(), kFlushBytes, cudaMemcpyDeviceToDevice));
  }

  std::shared_ptr<void> from_, to_;
  cudaEvent_t start_, stop_;
  double bytes_per_second_;
};

// Each input read once and each output written once.
double LeastBytes(const Case& test) {
  double count = 0;
  for (const Array& array : test.inputs) count += array.values.size();
  for (const Array& array : test.expected) count += array.values.size();
  // That gradient looks up the forward output only at the source's ids.
  if (test.op == ops::RbmCopyScatterGrad) count -= test.inputs[4].values.size();
  return count * sizeof(float);
}

bool CheckAndTime() {
  Gpu gpu;
  bool passed = true;
  for (const Scale& scale : kCheckScales) {
    for (const Case& test : MakeCases(scale)) {
      passed &= Trial(test, gpu).Report(scale.name);
      std::puts("");
    }
  }
  Stopwatch stopwatch(gpu);
  std::printf("A copy moves %.0f GB/s.\n", stopwatch.bytes_per_second() / 1e9);
  for (const Case& test : MakeCases(kPaperScale)) {
    const Trial trial(test, gpu);
    const double seconds = stopwatch.MedianSeconds([&] {
      for (const Problem& problem : trial.problems()) gpu.Run(problem);
    });
    const double floor = LeastBytes(test) / stopwatch.bytes_per_second();
    passed &= trial.Report(kPaperScale.name);
    std::printf("  %7.1f us, %4.1f times the floor of %.1f us\n", seconds * 1e6, seconds / floor,
                floor * 1e6);
  }
  return passed;
}

}  // namespace
}  // namespace rbm::tests

int main() {
  cudaDeviceProp gpu;
  if (const cudaError_t error = cudaGetDeviceProperties(&gpu, 0); error != cudaSuccess) {
    std::fprintf(stderr, "No usable GPU, so nothing was checked: %s\n", cudaGetErrorString(error));
    return rbm::tests::kNoGpu;
  }
  std::puts(gpu.name);
  try {
    return rbm::tests::CheckAndTime() ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
