#include "kernels/ops/call.h"

#include <limits>
#include <stdexcept>
#include <string>

namespace rbm::ops {
namespace {

// The sum of two sizes must fit an Id, and so must a count of CUDA blocks.
constexpr Index kLargestSize = std::numeric_limits<Id>::max() / 2;

std::string Describe(const Shape& shape) {
  std::string text;
  for (Index size : shape) {
    text += (text.empty() ? "" : ", ") + (size == kUnknownSize ? "?" : std::to_string(size));
  }
  return "[" + text + "]";
}

}  // namespace

void Require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

const Ids& Ids::Within(Index low, Index high) const {
  for (Index i = 0; i < size; ++i) {
    if (data[i] < low || data[i] > high) {
      throw std::invalid_argument(std::string(name) + " holds " + std::to_string(data[i]) +
                                  ", which is not from " + std::to_string(low) + " to " +
                                  std::to_string(high));
    }
  }
  return *this;
}

const void* Call::CheckedInput(const char* name, Sizes sizes) {
  const Input input = NextInput();
  Shape expected;
  for (Index* size : sizes) {
    if (*size == kUnknownSize && input.shape.size() == sizes.size()) {
      *size = input.shape[expected.size()];
      Require(*size <= kLargestSize, "a dimension must be below 2^30");
    }
    expected.push_back(*size);
  }
  if (input.shape != expected) {
    throw std::invalid_argument(std::string(name) + " must have shape " + Describe(expected) +
                                ", not " + Describe(input.shape));
  }
  return input.data;
}

const float* Call::FloatInput(const char* name, Sizes sizes) {
  return static_cast<const float*>(CheckedInput(name, sizes));
}

const std::int8_t* Call::ByteInput(const char* name, Sizes sizes) {
  return static_cast<const std::int8_t*>(CheckedInput(name, sizes));
}

Ids Call::IdInput(const char* name, Sizes sizes) {
  Ids ids{name, static_cast<const Id*>(CheckedInput(name, sizes)), 1};
  for (const Index* size : sizes) ids.size *= *size;
  return ids;
}

}  // namespace rbm::ops
