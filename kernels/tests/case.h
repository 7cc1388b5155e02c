// Arguments for an op, and the outputs that plain float64 arithmetic gives for them.
#pragma once

#include <string>
#include <vector>

#include "kernels/ops/ops.h"

namespace rbm::tests {

// Floats or integers, all of which a double holds exactly.
struct Array {
  ops::Shape shape;
  std::vector<double> values;
  bool is_integer;
  bool is_bytes = false;

  explicit Array(const ops::Shape& shape, bool is_integer = false)
      : shape(shape), is_integer(is_integer) {
    Index size = 1;
    for (Index each : shape) size *= each;
    values.resize(size);
  }
  double& operator[](Index i) { return values[i]; }
  double operator[](Index i) const { return values[i]; }
};

struct Case {
  std::string name;
  ops::Op op;
  std::vector<Array> inputs;
  std::vector<Array> expected;
};

struct Scale {
  const char* name;
  Index rows, batch, width, size, vocabulary, draws;
  bool is_padded;
};

// Sizes that miss every vector, tile, warp and block boundary, and the edge cases.
constexpr Scale kCheckScales[] = {
    {"no rows", 0, 2, 3, 5, 7, 0, true},
    {"ones", 1, 1, 1, 1, 1, 1, true},
    {"small", 7, 3, 5, 11, 37, 50, true},
    {"wide", 5, 2, 301, 531, 9001, 300, true},
};

// A rollout step at the paper's sizes. With no padding, every byte of input has to be read.
constexpr Scale kPaperScale = {"paper", 1000, 80, 20, 512, 5000, 6000, false};

// One case for each op that runs on both devices.
std::vector<Case> MakeCases(const Scale& scale);

// Those, and cases for the ops that only a CPU runs.
std::vector<Case> MakeCpuCases(const Scale& scale);

// Of those, the products in int8.
std::vector<Case> MakeInt8Cases(const Scale& scale);

}  // namespace rbm::tests
