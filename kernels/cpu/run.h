// The CPU kernels. One source is compiled for each instruction set, and one is picked at run time.
#pragma once

#include <functional>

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

inline Runner Fastest() { return Avx2() ? Avx2() : Portable(); }

}  // namespace rbm::cpu
