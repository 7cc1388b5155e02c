// start + left × right. Every output adds its terms in order of depth, however the work is cut.
#pragma once

#include "kernels/cpu/simd.h"

namespace rbm::cpu::RBM_ISA {

// A tile's sums fill 12 of the 16 registers.
constexpr Index kTileRows = 6;
constexpr Index kTileColumns = 2 * kLanes;
// A copied block of `right` stays in the L2 cache while its rows of `left` pass through L1.
constexpr Index kBlockRows = 32 * kTileRows;
constexpr Index kBlockDepth = 256;
constexpr Index kBlockColumns = 128;
// Up to here, copying `right` or waking another thread would take longer than the arithmetic.
constexpr Index kFewRows = 2 * kTileRows;
// As many rows of `right` as the CPU can prefetch side by side.
constexpr Index kStreamedDepth = 8;

template <class T>
struct Matrix {
  T* data;
  Index stride;

  T* operator[](Index row) const { return data + row * stride; }
  Matrix From(Index row, Index column) const { return {data + row * stride + column, stride}; }
};
using Operand = Matrix<const float>;

// The top left corners of the four matrices, for some part of the work.
struct Corners {
  Operand start, left, right;
  Matrix<float> sum;
};

template <Index rows>
inline void AddTile(const Corners& m, Index depth) {
  constexpr Columns low{0, kLanes}, high{kLanes, kLanes};
  Vector lows[rows], highs[rows];
  for (Index r = 0; r < rows; ++r) {
    lows[r] = low.Load(m.start[r]);
    highs[r] = high.Load(m.start[r]);
  }
#pragma GCC unroll 4
  for (Index k = 0; k < depth; ++k) {
    const Vector right_low = low.Load(m.right[k]), right_high = high.Load(m.right[k]);
    for (Index r = 0; r < rows; ++r) {
      const Vector left = Splat(m.left[r][k]);
      lows[r] += left * right_low;
      highs[r] += left * right_high;
    }
  }
  for (Index r = 0; r < rows; ++r) {
    low.Store(m.sum[r], lows[r]);
    high.Store(m.sum[r], highs[r]);
  }
}

// Tiles side by side. Each one's part of `right` lies `step` floats after the last one's.
template <Index most_rows = kTileRows>
__attribute__((flatten)) void AddStrip(Corners m, Index rows, Index depth, Index tiles,
                                       Index step) {
  if constexpr (most_rows > 1) {
    if (rows < most_rows) return AddStrip<most_rows - 1>(m, rows, depth, tiles, step);
  }
  for (Index tile = 0; tile < tiles; ++tile) {
    AddTile<most_rows>(m, depth);
    m.start.data += kTileColumns;
    m.sum.data += kTileColumns;
    m.right.data += step;
  }
}

// A tile that overhangs the last column works on a copy. `right` is padded already.
inline void AddNarrowTile(const Corners& m, Index rows, Index depth, Index columns) {
  float copy[kTileRows][kTileColumns] = {};
  for (Index r = 0; r < rows; ++r) std::copy_n(m.start[r], columns, copy[r]);
  AddStrip({{copy[0], kTileColumns}, m.left, m.right, {copy[0], kTileColumns}}, rows, depth, 1, 0);
  for (Index r = 0; r < rows; ++r) std::copy_n(copy[r], columns, m.sum[r]);
}

// Later parts of the depth go on from the sum so far.
inline Corners CornersAt(const AddProduct& p, Index row, Index k, Index column) {
  const Operand start = k > 0 ? Operand{p.sum, p.columns}
                              : Operand{p.start, p.start_rows == 1 ? 0 : p.columns};
  return {start.From(row, column), Operand{p.left, p.depth}.From(row, k),
          Operand{p.right, p.columns}.From(k, column),
          Matrix<float>{p.sum, p.columns}.From(row, column)};
}

// Lays `right` out as [tiles, depth, kTileColumns], padded with zeros.
inline void Pack(Operand right, Index depth, Index columns, float* packed) {
  const Index tiles = columns / kTileColumns, rest = columns % kTileColumns;
  if (rest) std::fill_n(packed + tiles * depth * kTileColumns, depth * kTileColumns, 0.0f);
  for (Index k = 0; k < depth; ++k) {
    float* to = packed + k * kTileColumns;
    for (Index tile = 0; tile < tiles; ++tile, to += depth * kTileColumns) {
      const float* from = right[k] + tile * kTileColumns;
      ForColumns(kTileColumns, [&](Columns c) { c.Store(to, c.Load(from)); });
    }
    if (rest) std::copy_n(right[k] + tiles * kTileColumns, rest, to);
  }
}

inline void AddBlock(const AddProduct& p, Index first_row, Index first_column) {
  // Too large for some threads' stacks. Tiles start on cache lines.
  struct alignas(64) Line {
    float values[16];
  };
  static thread_local std::vector<Line> lines(kBlockDepth * kBlockColumns / 16);
  float* packed = reinterpret_cast<float*>(lines.data());

  const Index end_row = std::min(first_row + kBlockRows, p.rows);
  const Index columns = std::min(kBlockColumns, p.columns - first_column);
  const Index tiles = columns / kTileColumns, whole = tiles * kTileColumns;
  for (Index k = 0; k < p.depth; k += kBlockDepth) {
    const Index depth = std::min(kBlockDepth, p.depth - k);
    Pack(CornersAt(p, 0, k, first_column).right, depth, columns, packed);
    for (Index row = first_row; row < end_row; row += kTileRows) {
      const Index rows = std::min(kTileRows, end_row - row);
      Corners m = CornersAt(p, row, k, first_column);
      m.right = {packed, kTileColumns};
      AddStrip(m, rows, depth, tiles, depth * kTileColumns);
      if (whole == columns) continue;
      m = CornersAt(p, row, k, first_column + whole);
      m.right = {packed + whole * depth, kTileColumns};
      AddNarrowTile(m, rows, depth, columns - whole);
    }
  }
}

// Reads `right` once, where it lies.
inline void AddFewRows(const AddProduct& p) {
  const Index tiles = p.columns / kTileColumns;
  for (Index k = 0; k < p.depth && tiles > 0; k += kStreamedDepth) {
    for (Index row = 0; row < p.rows; row += kTileRows) {
      AddStrip(CornersAt(p, row, k, 0), std::min(kTileRows, p.rows - row),
               std::min(kStreamedDepth, p.depth - k), tiles, kTileColumns);
    }
  }
  if (p.columns % kTileColumns) AddBlock(p, 0, tiles * kTileColumns);
}

inline void Solve(const AddProduct& p, const ParallelFor& parallel_for) {
  if (p.rows == 0) return;
  if (p.rows <= kFewRows) return AddFewRows(p);
  const Index across = (p.columns + kBlockColumns - 1) / kBlockColumns;
  const Index down = (p.rows + kBlockRows - 1) / kBlockRows;
  const Index cycles =
      std::min(p.rows, kBlockRows) * p.depth * std::min(p.columns, kBlockColumns) / kTileColumns;
  parallel_for(across * down, cycles, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      AddBlock(p, i % down * kBlockRows, i / down * kBlockColumns);
    }
  });
}

}  // namespace rbm::cpu::RBM_ISA
