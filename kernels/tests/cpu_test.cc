// Checks the CPU kernels against float64, on each instruction set that this CPU has.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "kernels/cpu/run.h"
#include "kernels/tests/host_device.h"

// The tile of 512-bit VNNI, with plain arithmetic in the place of its one instruction.
#define RBM_ISA emulated_vnni
#define RBM_LANES 4
#define RBM_WORDS 16
#define RBM_ADD_QUADS AddQuads
#include "kernels/cpu/int8_product.h"

namespace rbm::tests {
namespace {

void InOnePiece(Index count, Index, const cpu::Work& work) { work(0, count); }

void OneByOneBackwards(Index count, Index, const cpu::Work& work) {
  for (Index i = count; i > 0; --i) work(i - 1, i);
}

HostDevice Cpu(cpu::Runner runner, cpu::ParallelFor schedule) {
  return HostDevice([=](const Problem& problem) { runner(problem, schedule); });
}

// With the other gates wide open or shut, an LSTM's new cell is sigmoid or tanh of one gate.
bool CheckActivations(cpu::Runner runner) {
  constexpr Index kCount = 200000;
  constexpr double kMostUlps = 4;
  Array gates({2, 4 * kCount}), cell({2, kCount});
  for (Index i = 0; i < kCount; ++i) {
    const float x = (i % 2 ? 80 : -80) * std::pow(1e-8, 1.0 * i / kCount);
    gates[i] = gates[6 * kCount + i] = x;
    gates[2 * kCount + i] = gates[4 * kCount + i] = 100;
  }
  const Case test{"activations", ops::RbmLstmGates, {gates, cell}, {}};
  HostDevice device = Cpu(runner, InOnePiece);
  const Array new_cell = Trial(test, device).outputs()[0];
  const auto ulps = [](double actual, double exact) {
    return std::isnan(actual) ? INFINITY
                              : std::ldexp(std::abs(actual - exact), 23 - std::ilogb(exact));
  };
  double sigmoid = 0, tanh = 0;
  for (Index i = 0; i < kCount; ++i) {
    sigmoid = std::max(sigmoid, ulps(new_cell[i], 1 / (1 + std::exp(-gates[i]))));
    tanh = std::max(tanh, ulps(new_cell[kCount + i], std::tanh(gates[i])));
  }
  const bool passed = std::max(sigmoid, tanh) <= kMostUlps;
  std::printf("%-4s sigmoid within %.1f ulp, tanh within %.1f\n", passed ? "ok" : "FAIL", sigmoid,
              tanh);
  return passed;
}

bool Check(const char* name, cpu::Runner runner) {
  std::printf("%s%s\n", name, runner ? "" : ": not on this CPU, skipped");
  if (!runner) return true;
  const bool is_accurate = CheckActivations(runner);
  return CheckAllCases(MakeCpuCases, Cpu(runner, InOnePiece), Cpu(runner, OneByOneBackwards)) &&
         is_accurate;
}

bool CheckEmulatedVnni() {
  std::puts("VNNI, emulated");
  const cpu::Runner runner = [](const Problem& problem, const cpu::ParallelFor& parallel_for) {
    cpu::emulated_vnni::Solve(std::get<Int8Product>(problem), parallel_for);
  };
  return CheckAllCases(MakeInt8Cases, Cpu(runner, InOnePiece), Cpu(runner, OneByOneBackwards));
}

}  // namespace
}  // namespace rbm::tests

int main() {
  bool passed = rbm::tests::Check("portable", rbm::cpu::Portable());
  passed &= rbm::tests::Check("AVX2", rbm::cpu::Avx2());
  passed &= rbm::tests::Check("AVX-VNNI", rbm::cpu::AvxVnni());
  passed &= rbm::tests::Check("AVX-512 VNNI", rbm::cpu::Avx512Vnni());
  passed &= rbm::tests::CheckEmulatedVnni();
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
