// An LSTM cell's algebra, on floats for CUDA and on vectors for the CPU.
#pragma once

#include "kernels/scalar.h"

namespace rbm {

template <class T>
struct LstmCell {
  T admit, forget, candidate, output;  // after their sigmoid or tanh
  T cell;

  RBM_SHARED T Updated() const { return forget * cell + admit * candidate; }

  // With respect to `cell`, and to the gates before their activations. `squashed` is the tanh of
  // Updated().
  RBM_SHARED LstmCell Gradient(T squashed, T d_new_cell, T d_hidden) const {
    const T d = d_new_cell + d_hidden * output * (1.f - squashed * squashed);
    return {d * candidate * admit * (1.f - admit), d * cell * forget * (1.f - forget),
            d * admit * (1.f - candidate * candidate),
            d_hidden * squashed * output * (1.f - output), d * forget};
  }
};

}  // namespace rbm
