#include "kernels/tests/trial.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace rbm::tests {
namespace {

constexpr double kTolerance = 5e-5;

double ArrayError(const Array& actual, const Array& expected) {
  if (actual.shape != expected.shape) return INFINITY;
  if (expected.is_integer) return actual.values == expected.values ? 0 : INFINITY;
  double squares = 0;
  for (double value : expected.values) squares += value > kLogZero / 2 ? value * value : 0;
  const double typical = std::max(std::sqrt(squares / expected.values.size()), 0.1);
  double worst = 0;
  for (size_t i = 0; i < expected.values.size(); ++i) {
    if (std::isnan(actual[i])) return INFINITY;
    const double scale = std::max(std::abs(expected[i]), typical);
    worst = std::max(worst, std::abs(actual[i] - expected[i]) / scale);
  }
  return worst;
}

}  // namespace

Trial::Trial(const Case& test, Device& device) : test_(test), device_(device) {
  test.op(*this);
  ReadOutputs();
}

double Trial::Error() const {
  if (outputs_.size() != test_.expected.size()) return INFINITY;
  double worst = 0;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    worst = std::max(worst, ArrayError(outputs_[i], test_.expected[i]));
  }
  return worst;
}

bool Trial::Report(const char* label) const {
  const double error = Error();
  const bool passed = error <= kTolerance;
  std::printf("%-4s %-8s %-22s error %.1e", passed ? "ok" : "FAIL", label, test_.name.c_str(),
              error);
  return passed;
}

Trial::Input Trial::NextInput() {
  const Array& array = test_.inputs.at(inputs_read_++);
  if (array.is_bytes) {
    const std::vector<std::int8_t> bytes(array.values.begin(), array.values.end());
    return {Upload(bytes.data(), bytes.size()), array.shape};
  }
  if (array.is_integer) {
    return {host_memory_.emplace_back(array.values.begin(), array.values.end()).data(),
            array.shape};
  }
  const std::vector<float> floats(array.values.begin(), array.values.end());
  return {Upload(floats.data(), floats.size() * sizeof(float)), array.shape};
}

std::vector<ops::History> Trial::HistoryInput() {
  const Array& array = test_.inputs.at(inputs_read_++);
  const std::vector<float> floats(array.values.begin(), array.values.end());
  const Index length = array.shape[1], size = array.shape[2];
  std::vector<ops::History> histories(array.shape[0]);
  for (Index row = 0; row < array.shape[0]; ++row) {
    for (Index at = 0; at < length; at += 2) {
      histories[row] = ops::Extended(histories[row], &floats[(row * length + at) * size],
                                     std::min<Index>(2, length - at), size);
    }
  }
  return histories;
}

void Trial::HistoryOutput(std::vector<ops::History>) {
  throw std::logic_error("an op that writes histories runs no kernel, and is tested in Python");
}

// New memory holds NaN, so a kernel that leaves any of it unwritten is caught.
void* Trial::Allocate(Index bytes) {
  return Upload(std::vector<unsigned char>(bytes, 0xff).data(), bytes);
}

float* Trial::FloatOutput(const ops::Shape& shape) {
  float* data = Scratch<float>(outputs_.emplace_back(shape).values.size());
  output_data_.push_back(data);
  return data;
}

Id* Trial::IdOutput(const ops::Shape& shape) {
  Id* data = host_memory_.emplace_back(outputs_.emplace_back(shape, true).values.size()).data();
  output_data_.push_back(data);
  return data;
}

const Id* Trial::ToDevice(const ops::Ids& ids) {
  return static_cast<const Id*>(Upload(ids.data, ids.size * sizeof(Id)));
}

void Trial::ToHost(Id* host, const Id* device, Index count) {
  if (count > 0) device_.Copy(host, device, count * sizeof(Id));
}

void Trial::Run(const Problem& problem) { device_.Run(problems_.emplace_back(problem)); }

void* Trial::Upload(const void* host, Index bytes) {
  void* data = device_memory_.emplace_back(device_.Allocate(bytes)).get();
  if (bytes > 0) device_.Copy(data, host, bytes);
  return data;
}

void Trial::ReadOutputs() {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    std::vector<double>& values = outputs_[i].values;
    if (outputs_[i].is_integer) {
      std::copy_n(static_cast<const Id*>(output_data_[i]), values.size(), values.begin());
    } else if (!values.empty()) {
      std::vector<float> floats(values.size());
      device_.Copy(floats.data(), output_data_[i], floats.size() * sizeof(float));
      values.assign(floats.begin(), floats.end());
    }
  }
}

}  // namespace rbm::tests
