// Int8 products on VNNI's 512-bit form. avx2.cc has the other kernels, and says why a pragma.
#include "kernels/cpu/shared_headers.h"

#if defined(__x86_64__) && __has_include(<avx512vnniintrin.h>)

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,avx512f,avx512vnni"))), \
                             apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma,avx512f,avx512vnni")
#endif

#define RBM_ISA avx512_vnni
#define RBM_LANES 8
#define RBM_WORDS 16
#define RBM_ADD_QUADS(sums, left, right) \
  (Words) _mm512_dpbusd_epi32((__m512i)(sums), (__m512i)(left), (__m512i)(right))
#include "kernels/cpu/int8_product.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

rbm::cpu::Runner rbm::cpu::Avx512Vnni() {
  if (!Avx2() || !__builtin_cpu_supports("avx512vnni")) return nullptr;
  return [](const Problem& problem, const ParallelFor& parallel_for) {
    const auto* product = std::get_if<Int8Product>(&problem);
    product ? avx512_vnni::Solve(*product, parallel_for) : Avx2()(problem, parallel_for);
  };
}

#else

rbm::cpu::Runner rbm::cpu::Avx512Vnni() { return nullptr; }

#endif
