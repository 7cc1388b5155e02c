// All that the CPU kernels may include from outside this folder. avx2.cc says why.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels/cpu/run.h"
#include "kernels/scalar.h"
