// Trials of kernels that run on this CPU, in its own memory.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "kernels/tests/trial.h"

namespace rbm::tests {

class HostDevice : public Device {
 public:
  explicit HostDevice(std::function<void(const Problem&)> run) : run_(std::move(run)) {}
  std::shared_ptr<void> Allocate(Index bytes) override { return {std::malloc(bytes), std::free}; }
  void Copy(void* to, const void* from, Index bytes) override { std::memcpy(to, from, bytes); }
  void Run(const Problem& problem) override { run_(problem); }

 private:
  std::function<void(const Problem&)> run_;
};

// Whether every case is close to float64, and the same to the bit on two schedules of its threads.
inline bool CheckAllCases(decltype(MakeCases) make_cases, HostDevice one_schedule,
                          HostDevice another) {
  bool passed = true;
  for (const Scale& scale : kCheckScales) {
    for (const Case& test : make_cases(scale)) {
      const Trial first(test, one_schedule), second(test, another);
      const bool is_same =
          std::equal(first.outputs().begin(), first.outputs().end(), second.outputs().begin(),
                     [](const Array& a, const Array& b) { return a.values == b.values; });
      passed &= first.Report(scale.name) && is_same;
      std::puts(is_same ? "" : "  FAIL: depends on the schedule");
    }
  }
  return passed;
}

}  // namespace rbm::tests
