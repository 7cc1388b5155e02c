// Runs a case on a device, and measures how far its outputs are from the float64 ones.
#pragma once

#include <memory>
#include <vector>

#include "kernels/tests/case.h"

namespace rbm::tests {

class Device {
 public:
  virtual ~Device() = default;
  virtual std::shared_ptr<void> Allocate(Index bytes) = 0;
  // In either direction, after the kernels that have been started.
  virtual void Copy(void* to, const void* from, Index bytes) = 0;
  virtual void Run(const Problem& problem) = 0;
};

class Trial : private ops::Call {
 public:
  Trial(const Case& test, Device& device);

  // The largest error, relative to the expected value or to its array's typical size, whichever is
  // larger. Infinite for NaN, a wrong shape or a wrong id.
  double Error() const;

  // Prints one line, without ending it, and says whether the error is small enough.
  bool Report(const char* label) const;

  const std::vector<Array>& outputs() const { return outputs_; }

  // The kernels that the op started. They can run again for as long as the trial lasts.
  const std::vector<Problem>& problems() const { return problems_; }

 private:
  Input NextInput() override;
  void* Allocate(Index bytes) override;
  // From an array [batch, length, entry size], with a link for every two entries.
  std::vector<ops::History> HistoryInput() override;
  void HistoryOutput(std::vector<ops::History> histories) override;
  float* FloatOutput(const ops::Shape& shape) override;
  Id* IdOutput(const ops::Shape& shape) override;
  const Id* ToDevice(const ops::Ids& ids) override;
  void ToHost(Id* host, const Id* device, Index count) override;
  void Run(const Problem& problem) override;

  void* Upload(const void* host, Index bytes);
  void ReadOutputs();

  const Case& test_;
  Device& device_;
  Index inputs_read_ = 0;
  std::vector<std::shared_ptr<void>> device_memory_;
  std::vector<std::vector<Id>> host_memory_;
  std::vector<const void*> output_data_;
  std::vector<Array> outputs_;
  std::vector<Problem> problems_;
};

}  // namespace rbm::tests
