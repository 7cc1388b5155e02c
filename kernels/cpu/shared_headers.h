// All that the CPU kernels may include from outside this folder. avx2.cc says why.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "kernels/cpu/run.h"
#include "kernels/scalar.h"
