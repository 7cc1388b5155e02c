// The CPU kernels. One source is compiled for each instruction set, and one is picked at run time.
#pragma once

#include <cstdlib>
#include <functional>
#include <string_view>

#include "kernels/problems.h"

namespace rbm::cpu {

// Calls work(begin, end) on ranges that together cover [0, count), in any order and on any
// threads. No kernel's result depends on how the range is cut.
using Work = std::function<void(Index begin, Index end)>;
using ParallelFor = std::function<void(Index count, Index cycles_each, const Work& work)>;

using Runner = void (*)(const Problem&, const ParallelFor&);

Runner Portable();

// Null unless this CPU has AVX2 and FMA.
Runner Avx2();

// As Avx2, with int8 products on VNNI's 256-bit or 512-bit form. Null unless this CPU has it.
Runner AvxVnni();
Runner Avx512Vnni();

// RBM_VNNI=0 leaves those two out.
inline Runner Fastest() {
  static const Runner fastest = [] {
    const char* setting = std::getenv("RBM_VNNI");
    const bool wants_vnni = !setting || std::string_view(setting) != "0";
    if (wants_vnni && Avx512Vnni()) return Avx512Vnni();
    if (wants_vnni && AvxVnni()) return AvxVnni();
    return Avx2() ? Avx2() : Portable();
  }();
  return fastest;
}

}  // namespace rbm::cpu
