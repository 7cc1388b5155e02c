// Int8 products on VNNI's 256-bit form. avx2.cc has the other kernels, and says why a pragma.
#include "kernels/cpu/shared_headers.h"

#if defined(__x86_64__) && __has_include(<avxvnniintrin.h>)

#include <cpuid.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma,avxvnni"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma,avxvnni")
#endif

#define RBM_ISA avx_vnni
#define RBM_LANES 8
#define RBM_WORDS 8
#define RBM_ADD_QUADS(sums, left, right) \
  (Words) _mm256_dpbusd_avx_epi32((__m256i)(sums), (__m256i)(left), (__m256i)(right))
#include "kernels/cpu/int8_product.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

rbm::cpu::Runner rbm::cpu::AvxVnni() {
  // Older versions of Clang cannot ask __builtin_cpu_supports for this one.
  unsigned features = 0, unused;
  __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
  if (!Avx2() || !(features & bit_AVXVNNI)) return nullptr;
  return [](const Problem& problem, const ParallelFor& parallel_for) {
    const auto* product = std::get_if<Int8Product>(&problem);
    product ? avx_vnni::Solve(*product, parallel_for) : Avx2()(problem, parallel_for);
  };
}

#else

rbm::cpu::Runner rbm::cpu::AvxVnni() { return nullptr; }

#endif
