// activation(start + left × right), with `right` in int8 and each row of `left` quantised alone.
#pragma once

#include "kernels/cpu/activations.h"
#include "kernels/cpu/int8_tile.h"

namespace rbm::cpu::RBM_ISA {

using Ints = std::int32_t __attribute__((vector_size(4 * kLanes)));

// A task's rows of bytes stay in the L2 cache while its panels pass through L1.
constexpr Index kTaskBytes = 192 * 1024;
constexpr Index kTaskPanels = 4;

// Spreads the row's range, with 0 in it, over a byte. A row that is not finite gets a step of NaN.
__attribute__((flatten)) inline void QuantizeRow(const Int8Product& p, Index row) {
  const float* values = p.left + row * p.depth;
  Vector lows{}, highs{}, poison{};
  ForColumns(p.depth, [&](Columns c) {
    const Vector x = c.Load(values);
    lows = x < lows ? x : lows;
    highs = x > highs ? x : highs;
    poison += x - x;
  });
  float low = 0, high = 0;
  for (Index i = 0; i < kLanes; ++i) {
    low = std::min(low, lows[i]);
    high = std::max(high, highs[i]);
  }
  const float range = std::max(high - low, 1e-30f) + SumLanes(poison), inverse = 255 / range;
  const float zero = std::isfinite(range) ? std::floor(0.5f - low * inverse) : 0;
  p.steps[row] = range / 255;
  p.zeros[row] = static_cast<Id>(zero);

  std::uint8_t* bytes = p.bytes + row * p.padded_depth;
  const Index depth = std::isfinite(range) ? p.depth : 0;
  for (Index k = 0; k < depth; ++k) {
    const Id level = static_cast<Id>(values[k] * inverse + (zero + 0.5f));
    bytes[k] = static_cast<std::uint8_t>(std::min(level, 255));
  }
  std::fill(bytes + depth, bytes + p.padded_depth, 0);
}

// Scales one row's sums for a panel, and adds them to `start`.
inline void WritePanel(const Int8Product& p, Index row, Index column, Index count,
                       const std::int32_t* sums) {
  const float* start = p.start + (p.start_rows == 1 ? 0 : row * p.columns) + column;
  float* outputs = p.outputs + row * p.columns + column;
  const Id zero = p.zeros[row];
  const float step = p.steps[row];
  ForColumns(count, [&](Columns c) {
    Ints sum, total;
    std::memcpy(&sum, sums + c.first, sizeof(sum));
    std::memcpy(&total, p.totals + column + c.first, sizeof(total));
    const Vector centred = __builtin_convertvector(sum - zero * total, Vector);
    c.Store(outputs, c.Load(start) + centred * (step * c.Load(p.scales + column)));
  });
}

__attribute__((flatten)) inline void MultiplyPanels(const Int8Product& p, Index first_row,
                                                    Index end_row, Index first_panel) {
  const Index panel_bytes = p.padded_depth * kPanel;
  const Index end_panel = std::min(first_panel + kTaskPanels, p.panels);
  alignas(64) std::int32_t sums[kByteRows * kPanel];
  for (Index panel = first_panel; panel < end_panel; ++panel) {
    const std::int8_t* right = p.right + panel * panel_bytes;
    const std::int8_t* next = panel + 1 < p.panels ? right + panel_bytes : right;
    const Index column = panel * kPanel;
    for (Index row = first_row, tile = 0; row < end_row; row += kByteRows, ++tile) {
      const Index rows = std::min(kByteRows, end_row - row);
      // Each tile fetches a quarter of the next panel.
      const std::int8_t* upcoming = next + std::min<Index>(tile, 3) * panel_bytes / 4;
      for (Index r = 0; r < rows; ++r) {
        __builtin_prefetch(
            p.outputs + (row + r) * p.columns + std::min(column + kPanel, p.columns) - 1, 1);
      }
      SumRows({p.bytes + row * p.padded_depth, right, p.padded_depth, upcoming, sums}, rows);
      for (Index r = 0; r < rows; ++r) {
        if (column + kPanel <= p.columns) {
          WritePanel(p, row + r, column, kPanel, sums + r * kPanel);
        } else {
          WritePanel(p, row + r, column, p.columns - column, sums + r * kPanel);
        }
      }
    }
  }
  const Index first = first_panel * kPanel, end = std::min(end_panel * kPanel, p.columns);
  for (Index row = first_row; row < end_row; ++row) {
    Activate(p.activation, p.outputs + row * p.columns + first, end - first);
  }
}

inline void Solve(const Int8Product& p, const ParallelFor& parallel_for) {
  if (p.rows == 0) return;
  parallel_for(p.rows, p.depth / 2, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) QuantizeRow(p, row);
  });
  const Index most_rows =
      std::clamp<Index>(kTaskBytes / p.padded_depth / kByteRows, 1, 128 / kByteRows) * kByteRows;
  const Index across = (p.panels + kTaskPanels - 1) / kTaskPanels;
  const Index down = (p.rows + most_rows - 1) / most_rows;
  // To read a weight from memory takes about as long as to use it for eight rows.
  const Index cycles = (std::min(p.rows, most_rows) + 8) * p.depth * kTaskPanels * kPanel / 32;
  parallel_for(across * down, cycles, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Index row = i / across * most_rows;
      MultiplyPanels(p, row, std::min(row + most_rows, p.rows), i % across * kTaskPanels);
    }
  });
}

__attribute__((flatten)) inline float DotBytes(const float* left, const std::int8_t* right,
                                               Index size) {
  // Plain loops over a few vectors' worth, which compilers widen better than they do a vector type.
  constexpr Index kWidth = 4 * kLanes;
  float sums[kWidth] = {};
  Index k = 0;
  for (; k + kWidth <= size; k += kWidth) {
#pragma GCC unroll 1
    for (Index i = 0; i < kWidth; ++i) sums[i] += left[k + i] * right[k + i];
  }
  for (; k < size; ++k) sums[0] += left[k] * right[k];
  return Sum(sums, kWidth);
}

inline void Solve(const ChosenProduct& p, const ParallelFor& parallel_for) {
  parallel_for(p.rows, p.count * p.size / 4, [&](Index begin, Index end) {
    for (Index i = begin * p.count; i < end * p.count; ++i) {
      const float* left = p.left + i / p.count * p.size;
      p.products[i] = DotBytes(left, p.table + p.ids[i] * p.size, p.size);
    }
  });
}

}  // namespace rbm::cpu::RBM_ISA
