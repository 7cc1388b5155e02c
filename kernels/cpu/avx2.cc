// The kernels for AVX2 and FMA.
//
// Under -mavx2, the linker could pick this file's copy of a shared inline function for callers
// on any CPU. So shared headers come first, and a pragma then covers the kernels alone.
#include "kernels/cpu/shared_headers.h"

#ifdef __x86_64__

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif

#define RBM_ISA avx2
#define RBM_LANES 8
#define RBM_PAIR_SUMS
#include "kernels/cpu/kernels.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

rbm::cpu::Runner rbm::cpu::Avx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? avx2::Run : nullptr;
}

#else

rbm::cpu::Runner rbm::cpu::Avx2() { return nullptr; }

#endif
