// One call of an op, apart from who makes it (TensorFlow or a test) and on which device.
//
// Floats lie on the device. Integers come and go on the host, where ids can be checked and an
// error can be returned. A bad argument throws std::invalid_argument.
#pragma once

#include <initializer_list>
#include <vector>

#include "kernels/ops/history.h"
#include "kernels/problems.h"

namespace rbm::ops {

using Shape = std::vector<Index>;

// An input's sizes. Each that is still kUnknownSize is set from the input; the rest must match.
using Sizes = std::initializer_list<Index*>;

// Integers on the host.
struct Ids {
  const char* name;
  const Id* data;
  Index size;

  // Throws unless each is in [low, high].
  const Ids& Within(Index low, Index high) const;
};

void Require(bool condition, const char* message);

// Inputs are read, and outputs are made, in the order of the op's definition.
class Call {
 public:
  virtual ~Call() = default;

  const float* FloatInput(const char* name, Sizes sizes);
  Ids IdInput(const char* name, Sizes sizes);
  const std::int8_t* ByteInput(const char* name, Sizes sizes);
  virtual std::vector<History> HistoryInput() = 0;
  virtual void HistoryOutput(std::vector<History> histories) = 0;
  virtual float* FloatOutput(const Shape& shape) = 0;
  virtual Id* IdOutput(const Shape& shape) = 0;

  // Device memory that lasts until the call's kernels have run.
  template <class T>
  T* Scratch(Index count) {
    return static_cast<T*>(Allocate(count * sizeof(T)));
  }
  virtual const Id* ToDevice(const Ids& ids) = 0;
  // Waits for the kernels that have been started.
  virtual void ToHost(Id* host, const Id* device, Index count) = 0;
  virtual void Run(const Problem& problem) = 0;

 protected:
  struct Input {
    const void* data;
    Shape shape;
  };
  virtual Input NextInput() = 0;
  virtual void* Allocate(Index bytes) = 0;

 private:
  const void* CheckedInput(const char* name, Sizes sizes);
};

}  // namespace rbm::ops
