// Every kernel, in namespace RBM_ISA, on vectors of RBM_LANES floats. The includer defines both.
#pragma once

#include "kernels/cpu/attention.h"
#include "kernels/cpu/cached_attention.h"
#include "kernels/cpu/categorical.h"
#include "kernels/cpu/copy_scatter.h"
#include "kernels/cpu/int8_product.h"
#include "kernels/cpu/lstm_gates.h"
#include "kernels/cpu/normalize.h"
#include "kernels/cpu/product.h"
#include "kernels/cpu/top_k.h"

namespace rbm::cpu::RBM_ISA {

inline void Run(const Problem& problem, const ParallelFor& parallel_for) {
  std::visit([&](const auto& p) { Solve(p, parallel_for); }, problem);
}

}  // namespace rbm::cpu::RBM_ISA
