// Sums of unsigned bytes times signed ones, for a few rows and one panel of columns.
//
// The sums are exact, so they are the same on every instruction set.
#pragma once

#include "kernels/cpu/simd.h"

namespace rbm::cpu::RBM_ISA {

constexpr Index kPanel = Int8Product::kPanel;
constexpr Index kQuad = Int8Product::kQuad;
constexpr Index kBlock = Int8Product::kBlock;

struct ByteTile {
  const std::uint8_t* left;  // [rows, depth]
  const std::int8_t* panel;  // [depth / kQuad, kPanel, kQuad]
  Index depth;
  const std::int8_t* upcoming;  // weights to prefetch, a cache line for each block
  std::int32_t* sums;           // [rows, kPanel]
};

#if defined(RBM_PAIR_SUMS)

// Without VNNI, a product of bytes gives 16-bit sums of pairs, and widening those costs as much
// again. The weights are bounded so that a whole block can be added up before it is widened.
constexpr Index kByteRows = 4;

template <Index rows>
inline void SumTile(const ByteTile& t) {
  const __m256i ones = _mm256_set1_epi16(1);
  __m256i* sums = reinterpret_cast<__m256i*>(t.sums);
  for (Index i = 0; i < 2 * rows; ++i) sums[i] = _mm256_setzero_si256();
  for (Index k = 0; k < t.depth; k += kBlock) {
    __builtin_prefetch(t.upcoming + k * kQuad, 0, 2);
    __m256i pairs[rows][2];
#pragma GCC unroll 4
    for (Index q = 0; q < kBlock; q += kQuad) {
      const __m256i* right = reinterpret_cast<const __m256i*>(t.panel + (k + q) * kPanel);
      const __m256i halves[] = {_mm256_loadu_si256(right), _mm256_loadu_si256(right + 1)};
      for (Index r = 0; r < rows; ++r) {
        const __m256i left = _mm256_castps_si256(
            _mm256_broadcast_ss(reinterpret_cast<const float*>(t.left + r * t.depth + k + q)));
        for (Index h = 0; h < 2; ++h) {
          const __m256i terms = _mm256_maddubs_epi16(left, halves[h]);
          pairs[r][h] = q ? _mm256_add_epi16(pairs[r][h], terms) : terms;
          // Keeps the compiler from putting the additions off, and spilling their terms.
          asm("" : "+x"(pairs[r][h]));
        }
      }
    }
    for (Index i = 0; i < 2 * rows; ++i) {
      sums[i] = _mm256_add_epi32(sums[i], _mm256_madd_epi16(pairs[i / 2][i % 2], ones));
    }
  }
}

#else

// RBM_ADD_QUADS(sums, left, right) adds the products of four bytes to each lane: VNNI's one step.
#ifndef RBM_ADD_QUADS
#define RBM_WORDS 4
#define RBM_ADD_QUADS AddQuads
#endif

using Words = std::int32_t __attribute__((vector_size(4 * RBM_WORDS)));
constexpr Index kWordVectors = kPanel / RBM_WORDS;
constexpr Index kByteRows = 12 / kWordVectors;

// Byte by byte, in 16-bit halves of each lane, which any vector unit can multiply.
inline Words AddQuads(Words sums, Words left, Words right) {
  using Shorts = std::int16_t __attribute__((vector_size(4 * RBM_WORDS)));
  using Unsigned = std::uint16_t __attribute__((vector_size(4 * RBM_WORDS)));
  using Lanes = std::uint32_t __attribute__((vector_size(4 * RBM_WORDS)));
  const Shorts low = (Shorts)((Unsigned)left & 255) * ((Shorts)((Unsigned)right << 8) >> 8);
  const Words pairs = (Words)(low + (Shorts)((Unsigned)left >> 8) * ((Shorts)right >> 8));
  return sums + (pairs >> 16) + ((Words)((Lanes)pairs << 16) >> 16);
}

template <Index rows>
inline void SumTile(const ByteTile& t) {
  Words sums[rows][kWordVectors] = {};
  for (Index k = 0; k < t.depth; k += kQuad) {
    if (k % kBlock == 0) __builtin_prefetch(t.upcoming + k * kQuad, 0, 2);
    Words right[kWordVectors];
    for (Index v = 0; v < kWordVectors; ++v) {
      std::memcpy(&right[v], t.panel + k * kPanel + v * sizeof(Words), sizeof(Words));
    }
#pragma GCC unroll 12
    for (Index r = 0; r < rows; ++r) {
      std::int32_t quad;
      std::memcpy(&quad, t.left + r * t.depth + k, sizeof(quad));
      for (Index v = 0; v < kWordVectors; ++v) {
        sums[r][v] = RBM_ADD_QUADS(sums[r][v], quad + Words{}, right[v]);
      }
    }
  }
  for (Index r = 0; r < rows; ++r) {
    for (Index v = 0; v < kWordVectors; ++v) {
      reinterpret_cast<Words*>(t.sums)[r * kWordVectors + v] = sums[r][v];
    }
  }
}

#endif

template <Index most_rows = kByteRows>
__attribute__((noinline)) void SumRows(const ByteTile& tile, Index rows) {
  if constexpr (most_rows > 1) {
    if (rows < most_rows) return SumRows<most_rows - 1>(tile, rows);
  }
  SumTile<most_rows>(ByteTile(tile));
}

}  // namespace rbm::cpu::RBM_ISA
